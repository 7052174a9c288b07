import { formatPointer, parsePointer, valueAt } from "../../server/json/pointer.js";

test("a pointer survives being written and read", () => {
  const path = ["a/b", "~1", "", "0"];
  expect(formatPointer(path)).toBe("/a~1b/~01//0");
  expect(parsePointer(formatPointer(path))).toEqual(path);
});

test.each([
  ["/list/1", 2],
  ["/list/length", undefined],
  ["/constructor", undefined],
  ["/text/0", undefined],
])("%s finds %s", (pointer, expected) => {
  expect(valueAt({ list: [1, 2], text: "ab" }, parsePointer(pointer))).toBe(expected);
});
