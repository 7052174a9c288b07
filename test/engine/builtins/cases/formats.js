import fc from "fast-check";
import { between, damaged, each, join, list, mostly, pick, run, words } from "./operands.js";

const suffix = (mark) =>
  list(words("alpha beta 0 1 2 10 a-b - A 1a"), 3, 1).map((identifiers) => mark + identifiers.join("."));
const version = damaged(
  join(
    pick("", "", "v"),
    words("1 1 1 2 10 01"),
    ".0.",
    words("0 0 0 9 10"),
    pick("", suffix("-"), suffix("-")),
    pick("", suffix("+")),
  ),
  words(". - + _ é"),
);
const quantity = damaged(
  join(
    pick("", "", "-", "+"),
    pick(between(0, 2000), join(between(0, 99), ".", run(between(0, 9), 12)), join(".", between(0, 999))),
    pick("", "", join(words("e E e- e+"), between(0, 25))),
    mostly(
      join(pick("", words("k K m M g G t T p P e E")), pick("", "i", "I"), pick("", "", "b", "B")),
      words("x mm µ"),
    ),
  ),
  pick(" ", '"', ".", "-", "e"),
);
const quantities = {
  table: each(
    "",
    "0",
    "-0",
    "10",
    "1000m",
    "0.1kb",
    "1.1KiB",
    "1e",
    "1e1234567",
    "5b",
    "1/2",
    "0x10",
    "1_000",
    "18446744073709551617",
  ),
  generated: fc.tuple(quantity),
};
const hex = (length) => fc.noBias(run(fc.constantFrom(..."0123456789abcdeF"), length, length));
const uuid = join(
  hex(8),
  "-",
  hex(4),
  "-",
  words("1 2 2 4 7 0"),
  hex(3),
  "-",
  hex(2),
  pick(hex(2), words("00 01 02")),
  "-",
  hex(12),
);

export default {
  "semver.is_valid": {
    table: each("", "1.0", "1.0.0-", "1.0.0+", "1.0.0-01", "V1.0.0", "9223372036854775808.0.0", "1.0.0\n"),
    generated: fc.tuple(version),
  },
  "semver.compare": {
    table: [
      ["1.0.0-2", "1.0.0-10"],
      ["1.0.0-a", "1.0.0-a.0"],
      ["1.0.0+a", "1.0.0+b"],
      ["1.0.0-", "1.0.0"],
      ["1", "1"],
    ],
    generated: fc.tuple(version, version),
  },
  "units.parse": quantities,
  "units.parse_bytes": quantities,
  "uuid.parse": {
    table: each("", "00000000-0000-0000-0000-000000000000", "ffffffff-ffff-1fff-ffff-ffffffffffff"),
    generated: fc.tuple(
      damaged(
        pick(
          uuid,
          join(words("urn:uuid: URN:UUID:"), uuid),
          join(words("{ ("), uuid, "}"),
          uuid.map((text) => text.replaceAll("-", "")),
        ),
        words("- g 0"),
      ),
    ),
  },
};
