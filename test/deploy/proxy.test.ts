// The proxy's Compose and Kubernetes files, as far as they can be checked without an engine.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, parseAllDocuments } from "yaml";
import { startProxy } from "../proxy/run.js";
import { repository } from "../support/files.js";
import { programs } from "../support/programs.js";

await programs("docker-compose");

const read = (path) => readFileSync(join(repository, path), "utf8");
const configPath = join(repository, "deploy/proxy.yaml");
const port = Number(parse(read("deploy/proxy.yaml")).listen.split(":")[1]);
const [deployment, service] = parseAllDocuments(read("deploy/kubernetes/proxy.yaml")).map((each) =>
  each.toJS(),
);
const [container] = deployment.spec.template.spec.containers;

function composed() {
  const files = ["compose.yaml", "compose.proxy.yaml"].map((name) => `deploy/${name}`);
  const names = files.flatMap((file) => read(file).match(/(?<=\$\{)\w+/g));
  const env = { PATH: process.env.PATH, ...Object.fromEntries(names.map((name) => [name, randomUUID()])) };
  const args = [...files.flatMap((file) => ["-f", file]), "config", "--format", "json"];
  return JSON.parse(execFileSync("docker-compose", args, { cwd: repository, env, encoding: "utf8" })).services
    .proxy;
}

test("both give the proxy the same file, port and variables, with which it starts and answers its probes", async () => {
  const { command, environment, ports, volumes } = composed();
  const mounted = `${container.volumeMounts[0].mountPath}/proxy.yaml`;
  expect([command, container.args]).toEqual(Array(2).fill(["proxy", "--config", mounted]));
  expect(volumes).toMatchObject([{ source: configPath, target: mounted }]);
  expect(ports).toMatchObject([{ target: port, host_ip: "127.0.0.1" }]);
  expect(container.ports).toEqual([{ name: service.spec.ports[0].targetPort, containerPort: port }]);
  expect(service.spec.selector).toEqual(deployment.spec.template.metadata.labels);
  const inPod = [
    ...container.env.map(({ name }) => name),
    ...read("deploy/README.md").match(/(?<=echo ")\w+(?==)/g),
  ];
  expect(inPod.sort()).toEqual(Object.keys(environment).sort());

  const proxy = startProxy({}, ["--config", configPath, "--listen", "127.0.0.1:0"], environment);
  const url = await proxy.url();
  for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe])
    expect((await fetch(new URL(httpGet.path, url))).status).toBe(200);
  expect(await proxy.stop()).toBe(0);
});
