import { allSettledYielding } from "../../server/concurrency/yielding.js";

test("slow items let other work in before the last has run, and results keep their order", async () => {
  const events = [];
  setImmediate(() => events.push("other work"));
  const results = await allSettledYielding([...Array(20).keys()], async (item) => {
    await Promise.resolve();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    events.push(item);
    if (item === 0) throw new Error("first");
    return item;
  });
  expect(events.indexOf("other work")).toBeLessThan(5);
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([
    "first",
    ...[...Array(20).keys()].slice(1),
  ]);
});
