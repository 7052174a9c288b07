// Closed-loop load. A contender is `{ name, caller(), settle?() }`, and a caller is `{ ask(index), close() }`.
import { Agent, request } from "node:http";
import { connect } from "node:net";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { tailsQuery } from "../../dist/server/audit/index/parts.js";
import { SEGMENT_ROWS } from "../../dist/server/audit/index/summary.js";
import { dayOf } from "../../dist/server/audit/days.js";
import { figure, median, quantile, spread, table } from "./report.js";

const SETTLE_MS = 100;
const WARM_UP_SECONDS = 2;

/**
 * The leanest client that we could write: one connection a caller, requests serialized beforehand.
 * `check(text, index)` throws at a wrong answer.
 */
export function bareHttp(url, bodies, check, headers = "") {
  const { hostname, port, pathname } = new URL(url);
  const head = `POST ${pathname} HTTP/1.1\r\nHost: ${hostname}\r\nContent-Type: application/json\r\n${headers}`;
  const requests = bodies
    .map((body) => JSON.stringify(body))
    .map((body) => Buffer.from(`${head}Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`));
  return () => {
    const socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding("latin1");
    let received = "";
    let waiting;
    socket.on("error", (error) => waiting.reject(error));
    socket.on("data", (text) => {
      received += text;
      const start = received.indexOf("\r\n\r\n") + 4;
      if (start < 4 || received.length < start + Number(/content-length: (\d+)/i.exec(received)[1])) return;
      if (received.startsWith("HTTP/1.1 200")) waiting.resolve(received.slice(start));
      else waiting.reject(new Error(received));
      received = "";
    });
    return {
      async ask(index) {
        socket.write(requests[index % requests.length]);
        check(
          await new Promise((resolve, reject) => (waiting = { resolve, reject })),
          index % requests.length,
        );
      },
      close: () => socket.destroy(),
    };
  };
}

/** What a lean Node program would call a peer with: node:http, keep-alive, and JSON written for each call. */
export function nodeHttp(url, bodies, check) {
  const { hostname, port, pathname: path } = new URL(url);
  const agent = new Agent({ keepAlive: true });
  const target = {
    hostname,
    port,
    path,
    agent,
    method: "POST",
    headers: { "content-type": "application/json" },
  };
  const post = (body) =>
    new Promise((resolve, reject) => {
      const pending = request(target, (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
        response.on("end", () => resolve(text));
      });
      pending.on("error", reject).end(JSON.stringify(body));
    });
  const ask = async (index) => check(await post(bodies[index % bodies.length]), index % bodies.length);
  return () => ({ ask });
}

/** Waits for the search index to catch up, so that its work does not slow the next contender. */
export async function indexed(service) {
  const behind = `SELECT FROM (${tailsQuery(dayOf(Date.now()))}) tails WHERE last_seq - after_seq >= ${SEGMENT_ROWS}`;
  while ((await service.sql(behind)).length > 0) await sleep(150);
}

/** Of the whole machine. */
function busyMilliseconds() {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
}

export async function drive(contender, callers, seconds) {
  const latencies = [];
  const busyBefore = busyMilliseconds();
  const started = performance.now();
  const until = started + seconds * 1000;
  contender.asked ??= 0;
  await Promise.all(
    Array.from({ length: callers }, async () => {
      const caller = contender.caller();
      for (let now = performance.now(); now < until;) {
        const before = now;
        await caller.ask(contender.asked++);
        latencies.push((now = performance.now()) - before);
      }
      caller.close?.();
    }),
  );
  const [elapsed, busy] = [performance.now() - started, busyMilliseconds() - busyBefore];
  const [rate, cpu] = [(1000 * latencies.length) / elapsed, (1000 * busy) / latencies.length];
  const [p50, p99, slowest] = [0.5, 0.99, 1].map((share) => quantile(latencies, share));
  return { rate, cpu, cores: busy / elapsed, p50, p99, slowest };
}

/** Warms each contender up, then gives them turns. Resolves to `ratio(measure, a, b)`, which has a value a round. */
export async function alternate(contenders, callers, { rounds, seconds }) {
  const results = new Map(contenders.map((contender) => [contender, []]));
  for (const contender of contenders) {
    await drive(contender, callers, WARM_UP_SECONDS);
    await contender.settle?.();
  }
  for (let round = 0; round < rounds; round++) {
    for (const contender of round % 2 ? contenders.toReversed() : contenders) {
      await sleep(SETTLE_MS);
      results.get(contender).push(await drive(contender, callers, seconds));
      await contender.settle?.();
    }
  }
  const values = (measure, contender) => results.get(contender).map((result) => result[measure]);
  table(
    [
      callers === 1 ? "One caller" : `${callers} callers`,
      "A second",
      "p50, ms",
      "p99, ms",
      "CPU, µs",
      "Cores busy",
    ],
    contenders.map((contender) => [
      contender.name,
      ...["rate", "p50", "p99"].map((measure) => spread(values(measure, contender))),
      ...["cpu", "cores"].map((measure) => figure(median(values(measure, contender)))),
    ]),
  );
  return (measure, a, b) => values(measure, a).map((value, round) => value / values(measure, b)[round]);
}
