// The table's compact payload gives back the text that was hashed, byte for byte.
import fc from "fast-check";
import { addedBy, fullPayload, parsePayload } from "../../server/audit/compact.js";
import { payloadText } from "../../server/audit/row.js";
import { policyInput } from "../../server/decision/input.js";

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
  const input = policyInput(
    { ...call, subject: identity?.subject ?? call.subject, environment },
    admitted,
    facts,
  );
  const added = addedBy(input, { call, identity });
  const payload = (members) =>
    payloadText(
      Object.fromEntries(Object.entries(members).map(([name, it]) => [name, JSON.stringify(it)])),
      "s",
    );
  return {
    full: payload({ request: call, identity, input, reasons: [] }),
    compact: added && payload({ call, identity, added, reasons: [] }),
  };
}

test("any call that has a compact form is read back exactly", () => {
  const compacted = fc
    .sample(calls, { seed: 1, numRuns: 1000 })
    .map(payloadsOf)
    .filter((it) => it.compact);
  expect(compacted.length).toBeGreaterThan(400);
  for (const { full, compact } of compacted) {
    expect(fullPayload(compact)).toBe(full);
    expect(JSON.stringify(parsePayload(compact))).toBe(full);
    expect(fullPayload(full)).toBe(full);
  }
});

test("an argument is stored once, though another one was normalized", () => {
  const content = "A line of the file.\n".repeat(500);
  const action = { name: "write", method: "tools/call", arguments: { path: "a.txt", content } };
  const { full, compact } = payloadsOf({
    call: { subject: { id: "u" }, action },
    admitted: { arguments: { path: "/srv/a.txt", content }, targets: [{ type: "file", path: "/srv/a.txt" }] },
    facts: { now: 0, verified: false },
  });
  expect(compact.length).toBeLessThan(0.51 * full.length);
});

const STORED =
  '{"salt":"s","call":{"subject":{"id":"u","roles":["r"]},"action":{"name":"t","method":"m","arguments":{"p":"a","n":1}}},' +
  '"added":{"time":"T","arguments":{"p":"/a"},"capability":"c","kind":"read","owner":"o","sensitivity":"public",' +
  '"targets":[],"labels":["l"],"verified":true},"reasons":[]}';

test("the stored form keeps its meaning", () => {
  expect(fullPayload(STORED)).toBe(
    '{"salt":"s","request":{"subject":{"id":"u","roles":["r"]},"action":{"name":"t","method":"m","arguments":{"p":"a","n":1}}},' +
      '"input":{"subject":{"id":"u","roles":["r"],"verified":true},"action":{"name":"t","method":"m",' +
      '"arguments":{"p":"/a","n":1},"capability":"c","kind":"read","owner":"o"},"resource":{"sensitivity":"public"},' +
      '"targets":[],"environment":{"time":"T","labels":["l"]},"tool":"t","user":{"role":"r"},"timestamp":"T"},"reasons":[]}',
  );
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
