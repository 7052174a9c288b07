import fc from "fast-check";
import { exactJson } from "../../clients/proxy/exact-json.js";
import { decode, readLines } from "../../clients/proxy/frames.js";
import { readEvents } from "../../clients/proxy/http/events.js";

const LIMIT = 16 * 1024 * 1024;

const messagesIn = (frame) => decode(frame).messages;

async function read(reader, text, size = 65_536) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  const frames = [];
  for await (const frame of reader(chunks)) frames.push(frame);
  return frames;
}

test.each([
  '{"id":9007199254740993,"list":[-12345678901234567890,0.12345678901234567890123,1e400,1e-400]}',
  '{"text":"\\"12345678901234567890\\\\","n":12345678901234567890}',
  '{"__proto__":{"isLosslessNumber":true,"n":12345678901234567890}}',
])("long numbers keep their spelling: %s", (json) => {
  expect(exactJson.stringify(exactJson.parse(json))).toBe(json);
});

test("other JSON is read as JSON.parse reads it, and nothing else is read", () => {
  fc.assert(
    fc.property(fc.json(), (json) => void expect(exactJson.parse(json)).toEqual(JSON.parse(json))),
    { seed: 2 },
  );
  const pieces = fc.array(fc.constantFrom(...'{}[]",:\\-.0e', '"a"', "12345678901234567890"), {
    maxLength: 6,
  });
  const parses = (parse, text) => {
    try {
      return parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(
      pieces,
      (parts) => parses(exactJson.parse, parts.join("")) === parses(JSON.parse, parts.join("")),
    ),
    { seed: 2, numRuns: 5000, examples: [[["{", "12345678901234567890", ":0}"]]] },
  );
});

test.each([1, 3, 1000])(
  "lines and events survive chunks of %i bytes, CRLF and a byte-order mark",
  async (size) => {
    const lines = await read(readLines, '\uFEFF{"a":"€"}\r\n\r\n[1,2]\n{"last":true}', size);
    expect(lines.map(messagesIn)).toEqual([[{ a: "€" }], [], [1, 2], [{ last: true }]]);
    const resumption = {};
    const events = await read(
      (chunks) => readEvents(chunks, resumption),
      '\uFEFFid: 7\r\nretry: 20\r\ndata:\r\n\r\n: note\ndata: {"a":\ndata:"€"}\n\n',
      size,
    );
    expect(resumption).toEqual({ lastEventId: "7", retryMs: 20 });
    expect(events.map(messagesIn)).toEqual([[], [{ a: "€" }]]);
  },
);

test("a message at the limit is read; past it, the id is found at either end and the next is unharmed", async () => {
  const sized = (before, after, size) =>
    `${before}${"x".repeat(size - before.length - after.length)}${after}\n`;
  const text = [
    sized('{"id":1,"result":"', '"}', LIMIT),
    sized('{"jsonrpc": "2.0", "id": 2, "result":{"a":"', '","id":9}}', LIMIT + 1),
    sized('{"result":{"id":9,"a":"', '"},"id":"three","jsonrpc":"2.0"}', LIMIT + 100_000),
    sized('{"method":"ping","params":{"result":"', '"},"jsonrpc":"2.0","id":4}', LIMIT + 1),
    '{"id":5,"result":NaN}\n{"id":6}',
  ].join("");
  const decoded = (await read(readLines, text)).map(decode);
  const summary = decoded.map(({ messages: [message], refusal }) => [
    (message ?? refusal).id,
    (message ?? refusal).error?.code,
  ]);
  expect(summary).toEqual([
    [1, undefined],
    [2, -32603],
    ["three", -32603],
    [4, -32600],
    [5, -32603],
    [6, undefined],
  ]);
  expect(decoded.filter(({ refusal }) => refusal)).toEqual([decoded[3]]);
});
