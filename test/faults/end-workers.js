// Loaded into a service before it starts: SIGUSR2 then ends each of its worker threads, as a crash would.
import { isMainThread } from "node:worker_threads";

if (isMainThread) {
  const workers = [];
  process.on("worker", (worker) => workers.push(worker));
  process.on("SIGUSR2", () => workers.splice(0).forEach((worker) => void worker.terminate()));
}
