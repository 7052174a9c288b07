import { findDrift } from "../../server/authoring/draft/drift.js";
import { pinOf } from "../../server/manifest/pin.js";
import { releaseOf } from "../support/release.js";

const released = await (await releaseOf(3)).pins();

const NAMES = ["b", "a"];
const BRANCHES = [{ type: "string" }, { type: "null" }];

/** Whether the schema's pin stays the same when its list is reversed. */
function keepsPin(schemaWith, list) {
  const [first, second] = [list, list.toReversed()].map(schemaWith).map((schema) => {
    return pinOf({ name: "t", inputSchema: schema, outputSchema: schema });
  });
  return first === second;
}

test.each([
  ["required", (required) => ({ required }), NAMES],
  ["type", (type) => ({ properties: { a: { type } } }), ["string", "null"]],
  ["enum", (values) => ({ items: { enum: values } }), [1, "1", null, { a: 1 }]],
  ["allOf", (allOf) => ({ allOf }), BRANCHES],
  ["anyOf", (anyOf) => ({ $defs: { a: { anyOf } }, $ref: "#/$defs/a" }), BRANCHES],
  ["oneOf", (oneOf) => ({ oneOf }), BRANCHES],
  ["dependentRequired", (c) => ({ dependentRequired: { c } }), NAMES],
  ["dependencies", (c) => ({ dependencies: { c } }), NAMES],
  ["a list in a branch", (required) => ({ anyOf: [{ required }, { required: ["ab"] }] }), NAMES],
])("a pin ignores the order of %s", (_, schemaWith, list) => {
  expect(keepsPin(schemaWith, list)).toBe(true);
});

test.each([
  ["prefixItems", (prefixItems) => ({ prefixItems }), BRANCHES],
  ["items", (items) => ({ items }), BRANCHES],
  ["a default", (required) => ({ default: { required } }), NAMES],
  ["a constant", (type) => ({ const: { type } }), NAMES],
  ["a value of an enum", (value) => ({ enum: [value] }), NAMES],
  ["an enum with labels", (values) => ({ enum: values, enumNames: ["Keep", "Delete"] }), NAMES],
  ["branches that a reference counts", (anyOf) => ({ anyOf, items: { $ref: "#/anyOf/0" } }), BRANCHES],
  ["those that an escaped one counts", (anyOf) => ({ anyOf, items: { $ref: "#/any%4Ff/0" } }), BRANCHES],
])("a pin follows the order of %s", (_, schemaWith, list) => {
  expect(keepsPin(schemaWith, list)).toBe(false);
});

test("a released pin matches the definition that it was made from, and no other", () => {
  const tool = { name: "t", inputSchema: { required: NAMES } };
  const listed = { t: { pin: released.pinOf(tool) } };
  expect(pinOf(tool)).not.toBe(listed.t.pin);
  expect(findDrift(listed, [tool])).toEqual([]);
  expect(findDrift(listed, [{ ...tool, inputSchema: { required: ["b"] } }])).toHaveLength(1);
});
