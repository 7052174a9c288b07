// Closed-loop load. A contender is `{ name, caller() }`, and a caller is `{ ask(index), close() }`.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { quantile, spread, table } from "./report.js";

const SETTLE_MS = 300;
const WARM_UP_SECONDS = 3;

/**
 * The leanest client that we could write: one connection a caller, requests serialized beforehand.
 * `check(text, index)` throws at a wrong answer.
 */
export function bareHttp(url, bodies, check, headers = "") {
  const { hostname, port, pathname } = new URL(url);
  const head = `POST ${pathname} HTTP/1.1\r\nHost: ${hostname}\r\nContent-Type: application/json\r\n${headers}`;
  const requests = bodies.map((body) =>
    Buffer.from(`${head}Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`),
  );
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

export async function drive(contender, callers, seconds) {
  const latencies = [];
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
  const rate = (1000 * latencies.length) / (performance.now() - started);
  return { rate, p50: quantile(latencies, 0.5), p99: quantile(latencies, 0.99) };
}

/** Warms each contender up, then gives them turns. Resolves to `ratio(measure, a, b)`, which has a value a round. */
export async function alternate(contenders, callers, { rounds, seconds }) {
  const results = new Map(contenders.map((contender) => [contender, []]));
  for (const contender of contenders) await drive(contender, callers, Math.min(WARM_UP_SECONDS, seconds));
  for (let round = 0; round < rounds; round++) {
    for (const contender of round % 2 ? contenders.toReversed() : contenders) {
      await sleep(SETTLE_MS);
      results.get(contender).push(await drive(contender, callers, seconds));
    }
  }
  const values = (measure, contender) => results.get(contender).map((result) => result[measure]);
  table(
    [callers === 1 ? "One caller" : `${callers} callers`, "A second", "p50, ms", "p99, ms"],
    contenders.map((contender) => [
      contender.name,
      ...["rate", "p50", "p99"].map((measure) => spread(values(measure, contender))),
    ]),
  );
  return (measure, a, b) => values(measure, a).map((value, round) => value / values(measure, b)[round]);
}
