import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";
import { fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { Value } from "../../clients/typescript/src/grpc/struct.js";

const encode = (value) => Value.encode(value, new BinaryWriter()).finish();
const decode = (bytes) => Value.decode(new BinaryReader(bytes), bytes.length);
const nest = (depth) => JSON.parse(`${"[".repeat(depth)}1${"]".repeat(depth)}`);

test("agrees with the reference implementation in both directions", () => {
  const values = fc
    .jsonValue({ stringUnit: "binary" })
    .filter((value) => !JSON.stringify(value).includes("__proto__"));
  fc.assert(
    fc.property(values, (value) => {
      expect(toJson(ValueSchema, fromBinary(ValueSchema, encode(value)))).toEqual(value);
      expect(decode(toBinary(ValueSchema, fromJson(ValueSchema, value)))).toEqual(value);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["a leading byte-order mark", '{"\uFEFFkey":"\uFEFFtext"}'],
  ["a __proto__ key", '{"__proto__":{"admin":true},"constructor":1}'],
  ["empty and falsy values", '{"":"","zero":0,"no":false,"none":null,"list":[],"object":{},"nul":"\\u0000"}'],
  ["200 levels", JSON.stringify(nest(200))],
])("keeps %s", (_, json) => {
  const decoded = decode(encode(JSON.parse(json)));
  expect(JSON.stringify(decoded)).toBe(json);
  expect(decoded.admin).toBeUndefined();
});

test("refuses what it would have to change", () => {
  expect(() => encode({ text: "\ud800" })).toThrow("lone surrogate");
  expect(() => encode({ "\ud800": 1 })).toThrow("lone surrogate");
  expect(() => encode([1n])).toThrow("JSON has no bigint");
  expect(() => decode(Uint8Array.of(0x1a, 1, 0xff))).toThrow();
});

test("marks a value of no kind, and one nested too deeply, as NaN", () => {
  expect(decode(new Uint8Array())).toBeNaN();
  expect(decode(encode(nest(600))).flat(Infinity)).toEqual([NaN]);
});
