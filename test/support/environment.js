// Jest only says that some worker won't exit. This names the suite that left something open, and what.
import { setTimeout as sleep } from "node:timers/promises";
import { TestEnvironment } from "jest-environment-node";

/** How long a socket or a child that was told to end may take to do so. */
const CLOSING_MS = 2000;

const threads = new Set();
process.on("worker", (thread) => threads.add(thread.once("exit", () => threads.delete(thread))));

function openResources() {
  // Node opens these at their first use, and they keep no process alive.
  void [process.stdin, process.stdout, process.stderr];
  return [...process.getActiveResourcesInfo(), ...Array.from(threads, () => "Worker")];
}

export default class extends TestEnvironment {
  #before = openResources();
  #suite;

  constructor(config, context) {
    super(config, context);
    this.#suite = context.testPath;
  }

  #leftOpen() {
    const open = openResources();
    for (const kind of this.#before) if (open.includes(kind)) open.splice(open.indexOf(kind), 1);
    return open;
  }

  async teardown() {
    await super.teardown();
    const deadline = Date.now() + CLOSING_MS;
    while (this.#leftOpen().length > 0 && Date.now() < deadline) await sleep(20);
    const open = this.#leftOpen();
    if (open.length > 0) console.error(`${this.#suite} left open: ${open.join(", ")}`);
  }
}
