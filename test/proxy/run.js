// The proxy as its users run it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { eventually } from "../support/eventually.js";
import { repository } from "../support/files.js";
import { cliPath } from "../support/service.js";

export const AS_ANALYST = ["--subject", "u-17", "--role", "analyst", "--tenant", "acme"];
export const SCRIPTED = [process.execPath, join(repository, "test/proxy/scripted-server.js")];

export function officialServer(name, ...args) {
  return [
    process.execPath,
    join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
    ...args,
  ];
}

/** What an SDK's stdio transport, or `spawn`, needs to start it. */
export function proxyCommand(service, args, env) {
  return {
    command: process.execPath,
    args: [cliPath, "proxy", ...args],
    env: { OCTROI_URL: service.url, OCTROI_TOKEN: service.adminToken, ...env },
  };
}

export function startProxy(service, args, env) {
  const start = proxyCommand(service, args, env);
  const child = spawn(start.command, start.args, { env: start.env });
  const [lines, log] = [[], []];
  createInterface(child.stdout).on("line", (line) => lines.push(line));
  createInterface(child.stderr).on("line", (line) => log.push(line));
  const exited = once(child, "close").then(([code]) => code);
  const find = (list, test) => eventually(() => list.find(test) ?? Promise.reject(new Error(log.join("\n"))));
  const lineFor = (id) => find(lines, (line) => JSON.parse(line).id === id);
  const write = (line) => child.stdin.write(`${line}\n`);
  let lastId = 100;

  async function request(method, params) {
    write(JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params }));
    return JSON.parse(await lineFor(lastId));
  }

  return {
    child,
    lines,
    log,
    exited,
    write,
    lineFor,
    request,
    call: (name, args, _meta) => request("tools/call", { name, arguments: args, _meta }),
    url: async () => (await find(log, (line) => line.includes("guarding"))).split(" ").at(-1),
    stop: () => (child.kill(), exited),
  };
}
