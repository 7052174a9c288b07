// The Compose and Kubernetes files, as far as they can be checked without an engine.
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:https";
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { credentials, makeClientConstructor } from "@grpc/grpc-js";
import { service as healthService } from "grpc-health-check";
import { parseAllDocuments } from "yaml";
import { Octroi } from "../../clients/typescript/src/index.js";
import { makeCertificate } from "../client/certificates.js";
import { regoBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";
import { createDatabase, startService } from "../support/service.js";

await programs("docker-compose");

const read = (path) => readFileSync(join(repository, path), "utf8");
const exposed = /^EXPOSE (.*)$/m.exec(read("Dockerfile"))![1].split(" ").map(Number);

/** Starts the service as a container would, with `keyPath` standing for a mounted public key. */
function startContainer([command, ...flags], keyPath, env, config?) {
  expect([command, flags]).toEqual(["serve", expect.arrayContaining([keyPath])]);
  const args = flags.map((flag) =>
    flag === keyPath ? testKey().publicFile : flag.replace(/^0\.0\.0\.0:\d+$/, "127.0.0.1:0"),
  );
  return startService({ databaseUrl: env.DATABASE_URL, args, env, config });
}

function expectCleanRun(service) {
  expect(service.output.join("\n")).not.toMatch(/"level":"(warn|error)"/);
  // The container's file system is read-only.
  expect(readdirSync(service.dataDir)).toEqual([]);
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
    const service = await startContainer(octroi.command, octroi.secrets[0].target, env);
    const push = { body: regoBundle("allow := true"), token: env.OCTROI_ADMIN_TOKEN };
    await service.ok("POST", "/v1/bundles", push).finally(service.stop);
    expectCleanRun(service);
  });
});

describe("Kubernetes", () => {
  const objects = parseAllDocuments(read("deploy/kubernetes/octroi.yaml")).map((document) => document.toJS());
  const proxyObjects = parseAllDocuments(read("deploy/kubernetes/proxy.yaml")).map((document) =>
    document.toJS(),
  );
  const { metadata, spec } = objects.find(({ kind }) => kind === "Deployment").spec.template;
  const [container] = spec.containers;
  const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe];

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
    expect(typeErrors([...objects, ...proxyObjects, misspelled])).toEqual([
      expect.stringContaining('"replica"'),
    ]);
  });

  test("selectors and ports lead to the pods", () => {
    const probesPort = Number(container.args[container.args.indexOf("--probes") + 1].split(":")[1]);
    expect(container.ports.map(({ containerPort }) => containerPort)).toEqual([...exposed, probesPort]);
    expect(probes.map(({ httpGet }) => httpGet.port)).toEqual(probes.map(() => container.ports.at(-1).name));
    const targets = objects.flatMap(({ spec }) => spec.ports ?? []).map(({ targetPort }) => targetPort);
    expect(new Set([...targets, ...probes.map(({ httpGet }) => httpGet.port)])).toEqual(
      new Set(container.ports.map(({ name }) => name)),
    );
    for (const { selector } of objects.map(({ spec }) => spec))
      expect(selector.matchLabels ?? selector).toEqual(metadata.labels);
  });

  describe("a pod that requires client certificates", () => {
    const { cert, key, certFile, keyFile } = makeCertificate();
    const tls = { ca: cert, cert, key };
    const token = randomUUID();
    let pod;

    beforeAll(async () => {
      const secret = {
        "database-url": await createDatabase(),
        "admin-token": token,
        "audit-key": randomUUID(),
      };
      expect(
        read("deploy/README.md")
          .match(/(?<=--from-literal=)[\w-]+/g)
          ?.slice(0, 3),
      ).toEqual(Object.keys(secret));
      pod = await startContainer(
        [...container.args, "--tls-cert", certFile, "--tls-key", keyFile, "--tls-client-ca", certFile],
        `${container.volumeMounts[0].mountPath}/security.pub.pem`,
        Object.fromEntries(
          container.env.map(({ name, valueFrom }) => [name, secret[valueFrom.secretKeyRef.key]]),
        ),
        { limits: { grpc_connection_age: "300ms", drain: "1h" } },
      );
    });
    afterAll(() => pod.kill());

    async function send(method, path, options, body?) {
      const headers = { authorization: `Bearer ${token}` };
      const [response] = await once(
        request(pod.url + path, { method, headers, ...options }).end(body),
        "response",
      );
      return response.resume();
    }

    test("is alive at once and ready with a bundle, to probes that have none", async () => {
      const probe = async ({ httpGet }) => (await fetch(pod.probesUrl + httpGet.path)).status;
      expect(await Promise.all(probes.map(probe))).toEqual([200, 200, 503]);
      await send("POST", "/v1/bundles", tls, regoBundle("allow := true"));
      expect(await Promise.all(probes.map(probe))).toEqual([200, 200, 200]);
      expect((await fetch(`${pod.probesUrl}/openapi.json`)).status).toBe(404);
      await expect(send("GET", "/healthz", { ca: cert })).rejects.toThrow();
    });

    test("keeps an idle connection for longer than a balancer's ten minutes", async () => {
      expect((await send("GET", "/healthz", tls)).headers["keep-alive"]).toBe("timeout=620");
    });

    test("makes gRPC clients connect again, and loses none of their calls", async () => {
      let connections = 0;
      const balancer = createServer((socket) => {
        connections++;
        pipeline(socket, connect(Number(new URL(pod.grpcUrl).port), "127.0.0.1"), socket, () => {});
      });
      await once(balancer.listen(0, "127.0.0.1"), "listening");
      const client = new Octroi({ url: `grpcs://localhost:${balancer.address().port}`, token, tls });
      const reasons = new Set();
      const keepAsking = async () => {
        for (let calls = 0; connections < 4 && calls < 2000; calls++) {
          const decision = await client.decide({ subject: { id: "u-17" }, action: { name: "t" } });
          reasons.add(decision.allow || decision.reasons[0].message);
        }
      };
      await Promise.all([keepAsking(), keepAsking()]);
      client.close();
      balancer.close();
      expect([connections >= 4, ...reasons]).toEqual([true, true]);
    });

    test("tells a health watcher that it is stopping, and does not wait for it", async () => {
      const Health = makeClientConstructor(healthService, "Health");
      const client = new Health(
        `localhost:${new URL(pod.grpcUrl).port}`,
        credentials.createSsl(cert, key, cert),
      );
      const statuses = [];
      const watch = client.watch({ service: "" }).on("data", ({ status }) => statuses.push(status));
      const ended = once(watch, "error");
      await eventually(() => expect(statuses).toContain("SERVING"));
      expect(await pod.stop()).toBe(0);
      expect((await ended)[0].details).toBe("the replica is shutting down");
      expect(statuses.at(-1)).toBe("NOT_SERVING");
      client.close();
      expectCleanRun(pod);
    });
  });
});
