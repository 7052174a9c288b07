import { sharedCapacity } from "../../server/access/capacity.js";

function takeAll(capacity, caller) {
  for (let taken = 0; ; taken++) {
    try {
      capacity.take(caller, 1);
    } catch (error) {
      expect(error.kind).toBe("overloaded");
      return taken;
    }
  }
}

test("each caller gets at most half of what is left, and gets it back when it is done", () => {
  const capacity = sharedCapacity(64, "things");
  expect(["a", "b", "c"].map((caller) => takeAll(capacity, caller))).toEqual([32, 16, 8]);
  capacity.give("a", 32);
  expect([capacity.used(), takeAll(capacity, "a")]).toEqual([24, 20]);
});
