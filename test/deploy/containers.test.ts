// The Compose and Kubernetes files, as far as they can be checked without an engine.
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { regoBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";
import { createDatabase, startService } from "../support/service.js";

await programs("docker-compose");

const read = (path) => readFileSync(join(repository, path), "utf8");
const exposed = /^EXPOSE (.*)$/m.exec(read("Dockerfile"))![1].split(" ").map(Number);

/** Starts the service as a container would, with `keyPath` standing for a mounted public key. */
async function withService([command, ...flags], keyPath, env, use) {
  expect([command, flags]).toEqual(["serve", expect.arrayContaining([keyPath])]);
  const args = flags.map((flag) => (flag === keyPath ? testKey().publicFile : flag));
  const service = await startService({ databaseUrl: env.DATABASE_URL, args, env });
  try {
    const push = { body: regoBundle("allow := true"), token: env.OCTROI_ADMIN_TOKEN };
    await use(service, () => service.ok("POST", "/v1/bundles", push));
    expect(service.output.join("\n")).not.toMatch(/"level":"(warn|error)"/);
    // The container's file system is read-only.
    expect(readdirSync(service.dataDir)).toEqual([]);
  } finally {
    await service.stop();
  }
}

describe("Compose", () => {
  const secrets = {
    POSTGRES_PASSWORD: randomUUID(),
    OCTROI_ADMIN_TOKEN: randomUUID(),
    OCTROI_AUDIT_KEY: randomUUID(),
  };
  const given = { ...secrets, OCTROI_TRUSTED_KEY: testKey().publicFile };
  const configure = (env) =>
    JSON.parse(
      execFileSync("docker-compose", ["-f", "deploy/compose.yaml", "config", "--format", "json"], {
        cwd: repository,
        env: { PATH: process.env.PATH, ...env },
        encoding: "utf8",
        stdio: "pipe",
      }),
    );

  test.each(Object.keys(given))("%s has no default", (name) => {
    expect(() => configure({ ...given, [name]: "" })).toThrow(name);
  });

  test("its command and variables start the service, on the image's ports and the host's loopback", async () => {
    const { octroi, postgres } = configure(given).services;
    expect(octroi.ports).toMatchObject(exposed.map((target) => ({ target, host_ip: "127.0.0.1" })));
    expect(postgres.ports).toBeUndefined();
    const { POSTGRES_USER: user, POSTGRES_PASSWORD } = postgres.environment;
    expect(octroi.environment).toMatchObject({
      DATABASE_URL: `postgres://${user}@postgres/${user}`,
      PGPASSWORD: POSTGRES_PASSWORD,
    });
    const env = { ...octroi.environment, DATABASE_URL: await createDatabase() };
    await withService(octroi.command, octroi.secrets[0].target, env, (_service, push) => push());
  });
});

describe("Kubernetes", () => {
  const objects = parseAllDocuments(read("deploy/kubernetes/octroi.yaml")).map((document) => document.toJS());
  const { metadata, spec } = objects.find(({ kind }) => kind === "Deployment").spec.template;
  const [container] = spec.containers;

  function typeErrors(checked) {
    const { resolve } = createRequire(import.meta.url);
    const source = checked.map((object, index) => {
      const group = object.apiVersion === "v1" ? "core/v1" : object.apiVersion;
      const types = JSON.stringify(resolve(`kubernetes-types/${group}.d.ts`).replace(".d.ts", ""));
      return `const object${index}: import(${types}).${object.kind} = ${JSON.stringify(object)};`;
    });
    const args = [
      join(repository, "node_modules/.bin/tsc"),
      "--noEmit",
      "--skipLibCheck",
      "--lib",
      "es2015",
      "objects.ts",
    ];
    const cwd = tempFolder({ "objects.ts": source.join("\n") });
    return spawnSync(process.execPath, args, { cwd, encoding: "utf8" }).stdout.trim().split("\n");
  }

  test("every object fits the API's types, as one with a misspelled field does not", () => {
    const misspelled = { apiVersion: "apps/v1", kind: "Deployment", spec: { replica: 3 } };
    expect(typeErrors([...objects, misspelled])).toEqual([expect.stringContaining('"replica"')]);
  });

  test("selectors and ports lead to the pods", () => {
    expect(container.ports.map(({ containerPort }) => containerPort)).toEqual(exposed);
    const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe];
    const targets = objects.flatMap(({ spec }) => spec.ports ?? []).map(({ targetPort }) => targetPort);
    expect(new Set([...targets, ...probes.map(({ httpGet }) => httpGet.port)])).toEqual(
      new Set(container.ports.map(({ name }) => name)),
    );
    for (const { selector } of objects.map(({ spec }) => spec))
      expect(selector.matchLabels ?? selector).toEqual(metadata.labels);
  });

  test("with the secrets that the README creates, a pod is alive at once and ready with a bundle", async () => {
    const secret = {
      "database-url": await createDatabase(),
      "admin-token": randomUUID(),
      "audit-key": randomUUID(),
    };
    expect(read("deploy/README.md").match(/(?<=--from-literal=)[\w-]+/g)).toEqual(Object.keys(secret));
    const env = Object.fromEntries(
      container.env.map(({ name, valueFrom }) => [name, secret[valueFrom.secretKeyRef.key]]),
    );
    await withService(
      container.args,
      `${container.volumeMounts[0].mountPath}/security.pub.pem`,
      env,
      async (service, push) => {
        const probe = async (name) =>
          (await fetch(service.url + container[`${name}Probe`].httpGet.path)).status;
        const probeAll = () => Promise.all(["startup", "liveness", "readiness"].map(probe));
        expect(await probeAll()).toEqual([200, 200, 503]);
        await push();
        expect(await probeAll()).toEqual([200, 200, 200]);
      },
    );
  });
});
