import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Octroi } from "octroi/client";
import { opaBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startService } from "../support/service.js";
import { bareHttp, indexed } from "./load.js";
import { expectAnswer } from "./workloads.js";

export const firstPolicy = readFileSync(join(repository, "bundles/examples/first-policy/authz.rego"), "utf8");

export function firstPolicyBundle(options) {
  return opaBundle({ "authz.rego": firstPolicy }, { entrypoints: ["mcp/authz/allow"], ...options });
}

export function residentMegabytes(pid) {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;
}

/** The most that a process has held, as Linux counts it. */
export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

/** A service on a new database, and contenders that put `cases` to it with an enforcer's token. */
export async function startOctroi(bundle, cases, env) {
  const service = await startService({ bundle, env });
  const token = await service.token("enforcer", { name: "bench" });
  const clients = [];
  const settle = () => indexed(service);
  let answers = 0;

  function check(decision, expected) {
    if (!decision.decisionId) throw new Error(`Octroi gave no decision: ${JSON.stringify(decision)}`);
    expectAnswer("Octroi", decision.allow, expected);
    answers++;
  }

  return {
    service,
    token,
    answers: () => answers,
    /** With several replicas, callers take them in turn. */
    bare(name, replicas = [service]) {
      const bodies = cases.map(({ request }) => request);
      const checkText = (text, index) => check(JSON.parse(text), cases[index]);
      const callers = replicas.map(({ url }) =>
        bareHttp(`${url}/v1/decide`, bodies, checkText, `Authorization: Bearer ${token}\r\n`),
      );
      let turn = 0;
      return { name, settle, caller: () => callers[turn++ % callers.length]() };
    },
    client(name, url = service.url) {
      const client = new Octroi({ url, token, timeoutMs: 30_000 });
      clients.push(client);
      const ask = async (index) =>
        check(await client.decide(cases[index % cases.length].request), cases[index % cases.length]);
      return { name, settle, caller: () => ({ ask }) };
    },
    async checkRows() {
      const [{ rows }] = await service.sql(
        "SELECT count(*)::int AS rows FROM octroi.records WHERE type = 'decision'",
      );
      if (rows !== answers) throw new Error(`${answers} answers, but ${rows} rows`);
      console.log(`${answers} answers were right, and each has its row.\n`);
    },
    stop() {
      for (const client of clients) client.close();
      return service.stop();
    },
  };
}

/** Runs `work`, then stops all that it started through `own`. */
export async function withServers(work) {
  const started = [];
  try {
    return await work(async (starting) => (started.push(await starting), started.at(-1)));
  } finally {
    await Promise.all(started.map((server) => server.stop()));
  }
}
