// A thread that sends one request again and again. It reports its count of each status whenever it is asked.
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

const REFUSED_PAUSE_MS = 1000;

const { url, token, path, method, body, callers } = workerData;
const options = {
  agent: new Agent({ keepAlive: true }),
  method,
  headers: { authorization: `Bearer ${token}` },
};
const statuses = {};
const ignore = () => {};

function send() {
  return new Promise((resolve) =>
    request(url + path, options, (answer) => answer.resume().on("close", () => resolve(answer.statusCode)))
      .on("error", ({ code }) => resolve(code))
      // A refusal may come, and the connection close, while the request is still being written.
      .on("socket", (socket) => socket.off("error", ignore).on("error", ignore))
      .end(body),
  );
}

async function call() {
  for (;;) {
    const status = await send();
    statuses[status] = (statuses[status] ?? 0) + 1;
    // As `Retry-After` asks.
    if (status !== 200) await sleep(REFUSED_PAUSE_MS);
  }
}

parentPort.on("message", () => parentPort.postMessage(statuses));
for (let caller = 0; caller < callers; caller++) void call();
