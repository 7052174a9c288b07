import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { buildClassification } from "../../server/targets/classification.js";
import { deriveTargets, prepareRule } from "../../server/targets/derive.js";
import { InvalidTarget } from "../../server/targets/target.js";
import { normalizeUri } from "../../server/targets/uri.js";

const RUNS = { seed: 20_260_101, numRuns: 2000 };
const scope = {
  server: { root: "/srv", default_schema: "public" },
  classification: buildClassification([{ paths: ["/srv/hr"], sensitivity: "critical" }]),
};
const rules = {};
for (const type of ["file", "url", "sql", "tenant"])
  rules[type] = await prepareRule({ type, from: "/v", optional: false, recursive: true }, scope);

/** Undefined for a refusal. Any other failure is a crash, also one that was passed off as a refusal. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof InvalidTarget && !error.message.includes("too complex")) return undefined;
    throw error;
  }
}

const derivedFrom = (type, v) => deriveTargets([rules[type]], { subject: {}, action: { arguments: { v } } });
const derive = (type, v) => unlessRefused(() => derivedFrom(type, v));

const madeOf = (pieces, separator = "") =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 30 },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 10 },
    )
    .map((parts) => parts.join(separator));

/** Checks a property of what is accepted, and that enough was accepted for that to mean something. */
function holdsWhenAccepted(arbitrary, read, check) {
  let accepted = 0;
  fc.assert(
    fc.property(arbitrary, (value) => {
      const outcome = read(value);
      if (!outcome) return;
      accepted += 1;
      check(outcome, value);
    }),
    RUNS,
  );
  expect(accepted).toBeGreaterThan(RUNS.numRuns / 20);
}

const paths = madeOf(["/", "/", "/", ".", "..", "srv", "hr", "HR", "a", " ", "%2e", "%25", "\\", "~", "é"]);

test("an accepted path is the one that the system would open, and is classified wherever it came from", () => {
  holdsWhenAccepted(
    paths,
    (path) => derive("file", path),
    ({ targets: [target], arguments: { v } }, sent) => {
      expect([target.path, v]).toEqual(Array(2).fill(posix.resolve("/srv", sent)));
      expect(derive("file", v).targets).toEqual([target]);
      if (/^\/srv\/hr(\/|$)/i.test(v)) expect(target.sensitivity).toBe("critical");
    },
  );
});

test("an accepted resource URI has one spelling, and names the path that was decided on", () => {
  const uris = fc
    .tuple(fc.constantFrom("file:///", "FILE:", "file://", "x://h/", "x:"), paths)
    .map((parts) => parts.join(""));
  holdsWhenAccepted(
    uris,
    (uri) => unlessRefused(() => normalizeUri(uri)),
    (resource) => {
      expect(normalizeUri(resource.uri)).toEqual(resource);
      if (resource.path) expect(fileURLToPath(resource.uri)).toBe(resource.path);
    },
  );
});

test("an accepted URL leads, as the tool gets it, to the host that was decided on", () => {
  const pieces = [
    "example.com",
    "localhost",
    "127",
    "0x7f",
    "1",
    "[::1]",
    ".",
    "。",
    "@",
    ":",
    "/",
    "\\",
    "#",
    "?",
    "\t",
    "%2e",
  ];
  const urls = madeOf(pieces).map((rest) => `https://${rest}`);
  holdsWhenAccepted(
    urls,
    (url) => derive("url", url),
    ({ targets: [target], arguments: { v } }) => {
      expect(new URL(v).hostname).toBe(target.host);
      expect(derive("url", v).targets).toEqual([target]);
    },
  );
});

test("no spelling of an inward IPv4 address is public", () => {
  const octet = fc.nat(255);
  const networks = fc.constantFrom([127, 0], [10, 9], [192, 168], [169, 254], [172, 31], [0, 0], [100, 64]);
  const radix = fc.constantFrom(
    (n) => `${n}`,
    (n) => `0x${n.toString(16)}`,
    (n) => `0${n.toString(8)}`,
  );
  const property = fc.property(networks, octet, octet, fc.nat(3), radix, (network, c, d, dots, spell) => {
    const octets = [...network, c, d];
    const parts = [...octets.slice(0, dots), octets.slice(dots).reduce((sum, part) => sum * 256 + part)];
    const hosts = [
      parts.map(spell).join("."),
      ...["::ffff:", "::", "64:ff9b::"].map((head) => `[${head}${octets.join(".")}]`),
    ];
    for (const host of hosts)
      expect(derive("url", `https://${host}/`).targets[0].address).not.toMatch(/public|name/);
  });
  fc.assert(property, { ...RUNS, numRuns: 500 });
});

test("text that is almost SQL is read or refused, and a write is never a read", () => {
  const pieces = [
    "1",
    "* FROM t",
    ",",
    "(",
    ")",
    ";",
    "'",
    "$$",
    "--",
    "/*",
    "*/",
    "UNION SELECT",
    "FOR UPDATE",
    "INTO u",
    "f(1)",
  ];
  const starts = fc.constantFrom("SELECT", "WITH w AS (DELETE FROM t) SELECT");
  const statements = fc.tuple(starts, madeOf(pieces, " ")).map((parts) => parts.join(" "));
  holdsWhenAccepted(
    statements,
    (sql) => derive("sql", sql),
    ({ targets: [target] }, sql) => {
      if (sql.startsWith("WITH"))
        expect(target).toMatchObject({ access: expect.not.stringMatching("read"), written: ["public.t"] });
    },
  );
});

test("any JSON value, as any type of target, is read or refused", () => {
  const property = fc.property(
    fc.constantFrom("file", "url", "sql", "tenant"),
    fc.jsonValue({ stringUnit: "binary" }),
    (type, value) => {
      const derived = derive(type, value);
      if (derived)
        expect([value].flat().map((item) => typeof item)).toEqual(derived.targets.map(() => "string"));
    },
  );
  fc.assert(property, RUNS);
});

test.each([`SELECT ${"1+".repeat(49_000)}1`, `SELECT ${"1+".repeat(4000)}1`, `SELECT ${"(".repeat(49_000)}`])(
  "a statement nested too deeply is refused, and the parser goes on (%#)",
  (sql) => {
    expect(() => derivedFrom("sql", sql)).toThrow(InvalidTarget);
    expect(derive("sql", "TABLE t").targets[0].tables).toEqual(["public.t"]);
  },
);
