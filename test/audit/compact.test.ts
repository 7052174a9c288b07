// The table's compact payload gives back the text that was hashed, byte for byte.
import { hash } from "node:crypto";
import fc from "fast-check";
import {
  addedText,
  fullPayload,
  parsePayload,
  withReasons,
  writePayload,
} from "../../server/audit/compact.js";
import { payloadText } from "../../server/audit/row.js";
import { addedBy, policyInput } from "../../server/decision/input.js";

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const text = fc.string({ unit: "binary", maxLength: 4 });
const names = fc.constantFrom("a", "b", "2", "1", "__proto__", "added", "toJSON");
const object = fc
  .array(fc.tuple(names, fc.jsonValue({ maxDepth: 1 })), { maxLength: 4 })
  .map((entries) => JSON.parse(JSON.stringify(Object.fromEntries(entries))));
const sensitivity = maybe(fc.constantFrom("public", "critical"));
const subject = fc.record({
  id: text,
  roles: maybe(fc.array(text)),
  tenant: maybe(text),
  properties: maybe(object),
});

const calls = fc.record({
  call: fc.record({
    subject,
    action: fc.record({ name: text, method: text, arguments: maybe(object), properties: maybe(object) }),
    resource: maybe(fc.record({ id: maybe(text), sensitivity, properties: maybe(object) })),
    environment: maybe(fc.record({ server: maybe(text), cwd: maybe(text), properties: maybe(object) })),
  }),
  identity: maybe(fc.record({ subject, server: maybe(text), verified: fc.boolean() })),
  admitted: maybe(
    fc.record({ name: maybe(text), arguments: object, targets: fc.array(object), sensitivity }),
  ),
  facts: fc.record({ now: fc.nat(), verified: fc.boolean(), labels: maybe(fc.array(text)) }),
});

function payloadsOf({ call, identity, admitted, facts }) {
  const environment = { ...call.environment, server: identity?.server ?? call.environment?.server };
  const judged = { ...call, subject: identity?.subject ?? call.subject, environment };
  const added = addedText(judged, addedBy(admitted, facts));
  const [request, input] = [JSON.stringify(call), JSON.stringify(policyInput(judged, admitted, facts))];
  const parts = { request, identity: JSON.stringify(identity), input, added, reasons: "[]" };
  const { payload: stored, payloadDigest } = writePayload(parts, "s");
  const full = payloadText({ ...parts, added: undefined }, "s");
  expect(payloadDigest).toBe(hash("sha256", full));
  return { full, stored, version: JSON.parse(stored).version };
}

test("any call is stored with a version, and read back exactly", () => {
  const payloads = fc.sample(calls, { seed: 1, numRuns: 1000 }).map(payloadsOf);
  const count = (wanted) => payloads.filter(({ version }) => version === wanted).length;
  expect(count(1)).toBeGreaterThan(100);
  expect(count(2)).toBeGreaterThan(400);
  expect(count(1) + count(2)).toBe(payloads.length);
  for (const { full, stored } of payloads) {
    expect(fullPayload(stored)).toBe(full);
    expect(JSON.stringify(parsePayload(stored))).toBe(full);
    expect(fullPayload(full)).toBe(full);
    const reasons = [{ code: "blocked", message: "" }];
    const { payload, payloadDigest } = withReasons(stored, reasons);
    const changed = JSON.stringify({ ...JSON.parse(full), reasons });
    expect([fullPayload(payload), payloadDigest]).toEqual([changed, hash("sha256", changed)]);
  }
});

test("a resource with properties and no sensitivity is stored compactly", () => {
  const resource = { id: "r", properties: { a: 1 } };
  const { full, stored, version } = payloadsOf({
    call: { subject: { id: "u" }, action: { name: "t", method: "tools/call" }, resource },
    admitted: { arguments: {}, targets: [], sensitivity: "internal" },
    facts: { now: 0, verified: false },
  });
  expect(version).toBe(2);
  expect(fullPayload(stored)).toBe(full);
  expect(parsePayload(stored).input.resource).toEqual({ ...resource, sensitivity: "internal" });
});

test("a query's numbers keep their spelling, and its input may have members named like the payload's", () => {
  const input = '{"n":1.0,"big":12345678901234567890,"added":{},"version":1}';
  const { payload, payloadDigest } = writePayload({ input, result: "true", reasons: "[]" }, "s");
  expect(fullPayload(payload)).toContain(input);
  expect(hash("sha256", fullPayload(payload))).toBe(payloadDigest);
});

test("an argument is stored once, though another one was normalized", () => {
  const content = "A line of the file.\n".repeat(500);
  const action = { name: "write", method: "tools/call", arguments: { path: "a.txt", content } };
  const { full, stored } = payloadsOf({
    call: { subject: { id: "u" }, action },
    admitted: { arguments: { path: "/srv/a.txt", content }, targets: [{ type: "file", path: "/srv/a.txt" }] },
    facts: { now: 0, verified: false },
  });
  expect(stored.length).toBeLessThan(0.51 * full.length);
});

const STORED =
  '{"salt":"s","call":{"subject":{"id":"u","roles":["r"]},"action":{"name":"t","method":"m","arguments":{"p":"a","n":1}}},' +
  '"added":{"time":"T","arguments":{"p":"/a"},"capability":"c","kind":"read","owner":"o","sensitivity":"public",' +
  '"targets":[],"labels":["l"],"verified":true},"reasons":[]}';

test("a compact payload that names no version keeps its meaning", () => {
  expect(fullPayload(STORED)).toBe(
    '{"salt":"s","request":{"subject":{"id":"u","roles":["r"]},"action":{"name":"t","method":"m","arguments":{"p":"a","n":1}}},' +
      '"input":{"subject":{"id":"u","roles":["r"],"verified":true},"action":{"name":"t","method":"m",' +
      '"arguments":{"p":"/a","n":1},"capability":"c","kind":"read","owner":"o"},"resource":{"sensitivity":"public"},' +
      '"targets":[],"environment":{"time":"T","labels":["l"]},"tool":"t","user":{"role":"r"},"timestamp":"T"},"reasons":[]}',
  );
});

test("a full payload that names no version is read as it stands", () => {
  const stored =
    '{"salt":"s","request":{"resource":{"properties":{}}},"input":{"resource":{"properties":{},"sensitivity":"public"}},"reasons":[]}';
  expect(fullPayload(stored)).toBe(stored);
  expect(JSON.stringify(parsePayload(stored))).toBe(stored);
});

test("a payload of an unknown version is refused by name", () => {
  expect(() => parsePayload('{"salt":"s","version":3}')).toThrow("version 3");
});

test.each([
  ["cut short", STORED.slice(0, -9)],
  [
    "given a second member of one name",
    STORED.replace('"call":', '"call":{"action":{"arguments":{}}},"call":'),
  ],
  ["left without its action", STORED.replace('"action"', '"other"')],
])("a payload that was %s does not expand, so its digest won't match", (_, edited) => {
  expect(fullPayload(edited)).toBe(edited);
});
