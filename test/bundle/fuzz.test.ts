import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { decodeJwt } from "jose";
import { canonicalJson } from "../../server/bundle/canonical.js";
import { hashFile } from "../../server/bundle/hash.js";
import { signBundle } from "../../server/bundle/sign.js";
import { testKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { edit, retar, tarball, verify } from "./archives.js";

const SEED = 20_300_115;
const BLOCK = 512;

const space = fc.constantFrom("", "", " ", "\n\t", "\r\n");
const number = fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,3})?([eE][+-]?\d{1,2})?$/);
const character = fc.oneof(
  fc.constantFrom(
    ..."<>&/é\u007f\u2028\u2029\uff5e😀0-",
    '\\"',
    "\\\\",
    "\\/",
    "\\b",
    "\\f",
    "\\n",
    "\\u0000",
  ),
  fc.constantFrom("\\u00e9", "\\u2028", "\\uD83D\\uDE00", "\\ud800", "\\udc00"),
  fc.string({ unit: "binary", maxLength: 1 }).map((text) => JSON.stringify(text).slice(1, -1)),
);
const string = fc.array(character, { maxLength: 4 }).map((characters) => `"${characters.join("")}"`);
const key = fc.oneof(string, fc.constantFrom('"__proto__"', '"toJSON"', '"10"', '"9"', '"a"'));
const spaced = (text) => fc.tuple(space, text, space).map((parts) => parts.join(""));
const list = (item) => fc.array(item, { maxLength: 5 }).map((items) => items.join(","));

/** JSON as text, since the spelling is what matters. */
const { json } = fc.letrec((tie) => ({
  json: spaced(
    fc.oneof(
      { maxDepth: 3 },
      fc.oneof(number, string, fc.constantFrom("true", "false", "null")),
      list(tie("json")).map((items) => `[${items}]`),
      list(fc.tuple(spaced(key), tie("json")).map((member) => member.join(":"))).map(
        (members) => `{${members}}`,
      ),
    ),
  ),
}));

describe("the canonical hash", () => {
  test("is the one that opa signs", async () => {
    const texts = fc.sample(json, { seed: SEED, numRuns: 600 }).map((text) => `{"v":${text}}`);
    const files = Object.fromEntries(texts.map((text, n) => [`d${n}/data.json`, text]));
    const cwd = tempFolder(files);
    const signing = ["--signing-key", testKey().privateFile, "--signing-alg", "ES256"];
    execFileSync("opa", ["sign", "--bundle", ".", ...signing], { cwd });
    const [token] = JSON.parse(readFileSync(join(cwd, ".signatures.json"), "utf8")).signatures;
    const hashes = decodeJwt(token).files;
    expect(hashes).toHaveLength(texts.length);
    for (const signed of hashes) {
      const text = files[signed.name];
      expect({ text, ...(await hashFile(signed.name, Buffer.from(text))) }).toEqual({ text, ...signed });
    }
  });

  test("takes exactly what is JSON, and is its own canonical form", () => {
    const damaged = fc
      .tuple(json, fc.nat(), fc.constantFrom("", "", ...'-0.e"\\,]}'))
      .map(
        ([text, at, insert]) => text.slice(0, at % text.length) + insert + text.slice((at % text.length) + 1),
      );
    const outcome = (read, text) => {
      try {
        return read(text) !== undefined;
      } catch (error) {
        return error.name;
      }
    };
    fc.assert(
      fc.property(damaged, (text) => {
        expect(outcome(canonicalJson, text)).toBe(outcome(JSON.parse, text));
        if (outcome(JSON.parse, text) !== true) return;
        expect(canonicalJson(canonicalJson(text))).toBe(canonicalJson(text));
      }),
      { seed: SEED, numRuns: 600 },
    );
  });

  test("takes a string of millions of escapes", () => {
    const text = JSON.stringify("\n".repeat(6_000_000));
    expect(canonicalJson(text) === text).toBe(true);
  });
});

describe("a damaged bundle is refused, or yields just what was signed", () => {
  let signed;
  let original;
  beforeAll(async () => {
    const files = {
      "data.json": '{"limit": 1.0, "text": "<é>"}',
      [`${"long/".repeat(30)}é.rego`]: "package a",
      "policy.wasm": "\0asm",
      ".manifest": '{"revision": "r1"}',
    };
    const entries = Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]);
    signed = await signBundle(new Map(entries), testKey().privateKey);
    original = await verify(signed);
  });

  async function isContained(archive) {
    const outcome = await verify(archive).catch((error) => error);
    if (outcome.message === undefined) expect(outcome).toEqual(original);
    else expect(outcome).toMatchObject({ name: "OctroiError", kind: "invalid" });
  }

  const holds = (damage, archiveOf, numRuns = 200) =>
    fc.assert(
      fc.asyncProperty(damage, async (choice) => isContained(await archiveOf(choice))),
      { seed: SEED, numRuns },
    );
  const place = fc.noBias(fc.nat());
  const writes = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 4 });
  const overwrite = (bytes, changes) => {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of changes) copy[at % copy.length] = byte;
    return copy;
  };

  test("when bytes of the gzip change", () => holds(writes, (changes) => overwrite(signed, changes), 200));

  test("when bytes of the tar change", () =>
    holds(writes, (changes) => retar(signed, (tar) => overwrite(tar, changes))));

  test("when the tar is cut", () =>
    holds(place, (at) => retar(signed, (tar) => tar.subarray(0, at % tar.length))));

  test("when blocks are dropped, doubled and moved", () =>
    holds(fc.array(place, { maxLength: 20 }), (picks) =>
      retar(signed, (tar) =>
        Buffer.concat(
          picks.map((pick) => tar.subarray((pick % (tar.length / BLOCK)) * BLOCK).subarray(0, BLOCK)),
        ),
      ),
    ));

  test("when a header's size or type changes, and its checksum follows", () => {
    const size = fc.oneof(
      fc.nat(5000).map((bytes) => bytes.toString(8).padStart(11, "0")),
      fc.constantFrom(
        "77777777777",
        "-0000000001",
        "x".repeat(11),
        "\xff".repeat(12),
        `\x80${"\x7f".repeat(11)}`,
      ),
    );
    const change = fc.record({
      pick: place,
      size: fc.option(size),
      type: fc.constantFrom(..."\x0001257xgLKS"),
    });
    return holds(change, (choice) => retar(signed, (tar) => reheader(tar, choice)), 800);
  });

  test("when an extended header says anything", () => {
    const record = fc.tuple(
      fc.integer({ min: -1, max: 30 }),
      fc.constantFrom("path=a", "size=-1", "size=x", "size=9", "=", ""),
    );
    return holds(fc.array(record, { maxLength: 3 }), async (records) => {
      const text = records.map(([length, pair]) => `${length} ${pair}\n`).join("");
      const header = reheader(gunzipSync(await tarball([[{ name: "x" }, text]])), { pick: 0, type: "x" });
      return gzipSync(Buffer.concat([header.subarray(0, -2 * BLOCK), gunzipSync(signed)]));
    });
  });

  test("when a JSON file is any other JSON", () =>
    holds(
      fc.tuple(fc.constantFrom("data.json", ".manifest", ".signatures.json"), json),
      ([name, text]) => edit(signed, { [name]: text }),
      200,
    ));
});

function reheader(tar, { pick, size, type }) {
  const blocks = Array.from({ length: tar.length / BLOCK }, (_, n) =>
    tar.subarray(n * BLOCK, (n + 1) * BLOCK),
  );
  const headers = blocks.filter((block) => block.toString("latin1", 257, 262) === "ustar");
  const header = headers[pick % headers.length];
  if (size) header.write(size, 124, "latin1");
  header.write(type, 156, "latin1");
  header.fill(" ", 148, 156);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(checksum.toString(8).padStart(6, "0"), 148);
  return tar;
}
