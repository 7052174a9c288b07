// OPA's server and Cerbos, each as its makers ship it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { bareHttp, nodeHttp } from "./load.js";
import { expectAnswer } from "./workloads.js";

const CERBOS = `@cerbos/cerbos-${process.platform}-${process.arch}`;
const CERBOS_VERSION = "0.51.0";

/** `log`, if given, must have grown by the time that the peer is stopped. */
async function startPeer({ command, args, output, env, health, log }) {
  const file = openSync(output, "a");
  const child = spawn(command, args, { stdio: ["ignore", file, file], env: { ...process.env, ...env } });
  await eventually(async () => {
    if (!(await fetch(health)).ok) throw new Error(`${command} is not healthy`);
  }).catch((error) => {
    child.kill();
    throw error;
  });
  return async () => {
    child.kill();
    await once(child, "close");
    if (log && statSync(log).size < 100_000) throw new Error(`${command} did not log its decisions`);
  };
}

/** `inputs` are what OPA is sent for `cases`. */
export async function startOpa({ folder, path, inputs, cases, logged }) {
  const address = `127.0.0.1:${await freePort()}`;
  const output = join(tempFolder(), "opa.log");
  const flags = [
    "--server",
    "--skip-version-check",
    // Otherwise OPA converts all of the pack's settings again for each decision.
    "--optimize-store-for-read-speed",
    "--addr",
    address,
    "--log-level",
    "error",
    "--ignore",
    "*_test.rego",
  ];
  if (logged) flags.push("--set", "decision_logs.console=true");
  const stop = await startPeer({
    command: "opa",
    args: ["run", ...flags, "--bundle", folder],
    output,
    health: `http://${address}/health`,
    log: logged && output,
  });
  const check = (text, index) => {
    const { result } = JSON.parse(text);
    expectAnswer("OPA", result.allow ?? result, cases[index]);
  };
  const bodies = inputs.map((input) => ({ input }));
  const url = `http://${address}/v1/data/${path}`;
  const name = logged ? "OPA with its log" : "OPA, no log";
  const fromNode = { name: `${name}, from node:http`, caller: nodeHttp(url, bodies, check) };
  return { name: `${name}, raw sockets`, caller: bareHttp(url, bodies, check), fromNode, stop };
}

/** It is large and only the benchmark needs it, so it is fetched on first use. */
function cerbosProgram() {
  const prefix = join(repository, ".tools/cerbos");
  const program = join(prefix, "node_modules", CERBOS, CERBOS.split("/")[1]);
  if (!existsSync(program))
    execFileSync("npm", ["install", "--prefix", prefix, `${CERBOS}@${CERBOS_VERSION}`], { stdio: "pipe" });
  return program;
}

const FIRST_POLICY_FOR_CERBOS = {
  apiVersion: "api.cerbos.dev/v1",
  resourcePolicy: {
    version: "default",
    resource: "file",
    rules: [
      [["read_file"], ["analyst", "admin"], 'R.attr.sensitivity != "critical"'],
      [["query_database"], ["admin"], "now().getHours() >= 7 && now().getHours() < 20"],
    ].map(([actions, roles, expr]) => ({
      actions,
      roles,
      effect: "EFFECT_ALLOW",
      condition: { match: { expr } },
    })),
  },
};

export async function startCerbos(cases) {
  const [http, grpc] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const policies = tempFolder({ "file.json": JSON.stringify(FIRST_POLICY_FOR_CERBOS) });
  const log = join(tempFolder(), "audit.log");
  const config = {
    server: { httpListenAddr: http, grpcListenAddr: grpc },
    storage: { driver: "disk", disk: { directory: policies } },
    audit: {
      enabled: true,
      accessLogsEnabled: false,
      decisionLogsEnabled: true,
      backend: "file",
      file: { path: log },
    },
    telemetry: { disabled: true },
  };
  const folder = tempFolder({ "cerbos.yaml": JSON.stringify(config) });
  const stop = await startPeer({
    command: cerbosProgram(),
    args: ["server", "--config", join(folder, "cerbos.yaml"), "--log-level", "error"],
    output: join(folder, "output"),
    env: { CERBOS_NO_TELEMETRY: "1" },
    health: `http://${http}/_cerbos/health`,
    log,
  });
  const bodies = cases.map(({ request: { subject, action, resource, environment } }) => ({
    principal: { id: subject.id, roles: subject.roles, attr: { tenant: subject.tenant, ...environment } },
    resources: [
      {
        actions: [action.name],
        resource: {
          kind: "file",
          id: resource.id,
          attr: { sensitivity: resource.sensitivity, ...action.arguments },
        },
      },
    ],
  }));
  const check = (text, index) =>
    expectAnswer(
      "Cerbos",
      Object.values(JSON.parse(text).results[0].actions)[0] === "EFFECT_ALLOW",
      cases[index],
    );
  return {
    name: "Cerbos with its file log, raw sockets",
    caller: bareHttp(`http://${http}/api/check/resources`, bodies, check),
    stop,
  };
}
