import fc from "fast-check";
import { DecideRequest } from "../../clients/typescript/src/grpc/gen/octroi/v1/decision.js";
import { incomingOf } from "../../server/api/grpc/messages.js";
import { readDecideRequest } from "../../server/decision/requests.js";
import { parseExactJson } from "../../server/json/parse.js";

const runs = { seed: 8750, numRuns: 1000 };
const valid = {
  subject: { id: "u-1", roles: ["a"] },
  action: { name: "t", arguments: { a: [1, "x", { b: null }] } },
  environment: { server: "s" },
};
const fromJson = (bytes) => readDecideRequest(parseExactJson(bytes), 64);
const fromProtobuf = (bytes) => readDecideRequest(incomingOf("decide", bytes).exact(), 64);

function expectReadOrRefused(read) {
  let request;
  try {
    request = read();
  } catch (error) {
    return expect(error.kind).toBe("invalid");
  }
  expect(request.action.name).not.toBe("");
  expect(fromJson(Buffer.from(JSON.stringify(request)))).toEqual(JSON.parse(JSON.stringify(request)));
}

test.each([
  ["JSON", Buffer.from(JSON.stringify(valid)), fromJson],
  ["protobuf", Buffer.from(DecideRequest.encode(valid).finish()), fromProtobuf],
])("damaged %s is read as a whole request or refused as invalid", (_, bytes, read) => {
  const splice = fc.tuple(fc.nat(bytes.length), fc.nat(3), fc.uint8Array({ maxLength: 4 }));
  fc.assert(
    fc.property(fc.array(splice, { maxLength: 3 }), (splices) => {
      const damaged = splices.reduce(
        (all, [at, cut, put]) => Buffer.concat([all.subarray(0, at), put, all.subarray(at + cut)]),
        bytes,
      );
      expectReadOrRefused(() => read(damaged));
    }),
    runs,
  );
});

test("any value in any field is read or refused as invalid", () => {
  const names = fc.constantFrom(
    "subject",
    "action",
    "resource",
    "environment",
    "request_id",
    "requestId",
    "id",
    "name",
    "roles",
    "arguments",
    "__proto__",
  );
  fc.assert(
    fc.property(names, names, fc.jsonValue(), (outer, inner, value) => {
      for (const changed of [value, { ...valid[outer], [inner]: value }]) {
        expectReadOrRefused(() => fromJson(Buffer.from(JSON.stringify({ ...valid, [outer]: changed }))));
      }
    }),
    runs,
  );
});

test("an integer is carried with its exact value, or refused", () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), fc.nat(20), (large, shift) => {
      const integer = large / 10n ** BigInt(shift);
      const read = () =>
        fromJson(Buffer.from(`{"action":{"name":"t","arguments":{"n":${integer}}}}`)).action.arguments.n;
      if (Number.isSafeInteger(Number(integer))) expect(String(read())).toBe(String(integer));
      else expect(read).toThrow("/action/arguments/n");
    }),
    runs,
  );
});
