import { setImmediate } from "node:timers/promises";
import { keyedSemaphore } from "../../server/concurrency/semaphore.js";

test("a key's tasks start in order while their weights fit, and a heavier one runs alone", async () => {
  const semaphore = keyedSemaphore(10);
  const running = new Map();
  const start = (key, name, weight) =>
    void semaphore(key, () => new Promise((resolve) => running.set(name, resolve)), weight);
  async function after(name) {
    running.get(name)?.();
    running.delete(name);
    await setImmediate();
    return [...running.keys()];
  }
  for (const [name, weight] of Object.entries({ a: 4, b: 6, heavy: 50, c: 1 })) start("one", name, weight);
  start("other", "own", 10);
  expect(await after()).toEqual(["a", "b", "own"]);
  expect(await after("a")).toEqual(["b", "own"]);
  expect(await after("b")).toEqual(["own", "heavy"]);
  expect(await after("heavy")).toEqual(["own", "c"]);
});
