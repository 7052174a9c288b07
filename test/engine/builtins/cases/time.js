import fc from "fast-check";
import { between, damaged, each, join, list, mostly, pick, rego, run, words } from "./operands.js";

const nanosAt = (text) => BigInt(Date.parse(text)) * 1_000_000n;
const [FIRST, LAST] = [-(2n ** 63n), 2n ** 63n - 1n];

const spread = (first, last) => fc.noBias(fc.bigInt(first, last));
const nearChange = fc
  .tuple(
    words("2024-03-10T07:00Z 2024-11-03T06:00Z 2024-03-31T01:00Z 2024-10-27T01:00Z 2024-02-29T00:00Z"),
    between(-200, 200),
  )
  .map(([change, steps]) => nanosAt(change) + BigInt(steps) * 900_000_000_000n);
const recent = pick(spread(nanosAt("2012"), nanosAt("2100")), nearChange);
const zone = words(
  "UTC America/New_York America/Los_Angeles America/St_Johns America/Sao_Paulo Europe/London Europe/Berlin " +
    "Europe/Dublin Africa/Nairobi Asia/Kolkata Asia/Kathmandu Asia/Tokyo Asia/Shanghai Asia/Dubai " +
    "Australia/Sydney Australia/Lord_Howe Pacific/Auckland Pacific/Honolulu US/Eastern Etc/GMT+5 GMT",
);
const instant = pick(
  spread(FIRST, LAST),
  fc.tuple(recent, zone),
  fc.tuple(spread(FIRST, LAST), words("America/New_York Europe/London Asia/Tokyo")),
);
const instants = {
  table: [
    ...each(0, -1, FIRST, LAST, LAST + 1n, 1.5, rego("1e18"), rego("1.0"), [], [0], [0, 1], [0, "UTC", 1]),
    ...[
      "",
      "Local",
      "Mars/Olympus",
      "utc",
      "europe/berlin",
      "Europe/BERLIN",
      "us/eastern",
      "PST",
      "EST",
      "+01:00",
      "../UTC",
    ].map((name) => [[0, name]]),
  ],
  generated: fc.tuple(instant),
};

const named = words(
  "ANSIC UnixDate RubyDate RFC822 RFC822Z RFC850 RFC1123 RFC1123Z RFC3339 RFC3339Nano Kitchen",
);
const two = (max) => between(0, max).map((n) => String(n).padStart(2, "0"));
const loose = (max) => pick(two(max), between(0, max).map(String));
const fraction = join(words(". . ,"), run(between(0, 9), 11, 1));
const offset = (...separators) =>
  join(words("+ -"), two(25), ...separators.map((mark) => join(mark, two(61))));

/** Each element of a layout, with text that mostly fits it. */
const elements = {
  "06": two(99),
  January: words("January may DECEMBER Sept"),
  Jan: words("Jan feb DEC June"),
  1: loose(13),
  "01": two(13),
  Monday: words("Monday friday Tue"),
  Mon: words("Mon SUN Xyz"),
  2: loose(32),
  _2: join(pick("", " "), loose(32)),
  "02": two(32),
  __2: join(pick("", " ", "  "), between(0, 367)),
  "002": join(between(0, 3), two(70)),
  15: loose(24),
  3: loose(13),
  "03": two(13),
  4: loose(60),
  "04": two(60),
  5: join(loose(60), pick("", fraction)),
  "05": join(two(60), pick("", fraction)),
  PM: words("AM PM pm"),
  pm: words("am pm"),
  MST: words("UTC EST CEST GMT GMT+3 GMT-24 +03 -0330 ChST WITA ABCD ABCDT ABCDEF Z"),
  "-07": offset(),
  "-0700": offset(""),
  "-07:00": offset(":"),
  "-070000": offset("", ""),
  "Z07:00": pick("Z", offset(":")),
  "Z07:00:00": pick("Z", offset(":", ":")),
  Z07: pick("Z", offset()),
  ".000": pick(join(".", between(100, 999)), fraction),
  ",999": pick("", fraction),
};
const separator = pick(" ", " ", "  ", "", "-", "T", "x", "_", "é");
const field = fc
  .constantFrom(...Object.keys(elements))
  .chain((element) =>
    fc.tuple(separator, elements[element]).map(([mark, text]) => [mark + element, mark + text]),
  );
const layout = run(
  pick(fc.constantFrom(...Object.keys(elements)), separator, words("2006 .999999999 .0 0 uary day")),
  7,
);
const layoutAndText = fc
  .tuple(between(1670, 2270), list(field, 4))
  .chain(([year, fields]) =>
    fc.tuple(
      fc.constant(`2006${fields.map(([element]) => element).join("")}`),
      damaged(fc.constant(year + fields.map(([, text]) => text).join("")), pick(" ", "0", "+")),
    ),
  );
const rfc3339 = join(
  between(1670, 2270),
  "-",
  two(13),
  "-",
  two(31),
  "T",
  two(24),
  ":",
  two(60),
  ":",
  two(60),
  pick("", fraction),
  pick("Z", offset(":")),
);
const amount = pick(
  between(0, 500),
  join(between(0, 99), ".", run(between(0, 9), 22)),
  join(".", between(0, 99)),
);

export default {
  "time.date": instants,
  "time.clock": instants,
  "time.weekday": instants,
  "time.diff": {
    table: [
      [nanosAt("2024-01-31"), nanosAt("2024-03-01")],
      [FIRST, LAST],
      [0, [0, "Nowhere"]],
    ],
    generated: pick(fc.tuple(instant, instant), fc.tuple(fc.tuple(nearChange, zone), nearChange)),
  },
  "time.add_date": {
    table: [
      [nanosAt("2024-01-31"), 0, 1, 0],
      [LAST, 0, 0, 0],
      [LAST, 0, 0, 1],
      [0, rego("1.0"), 0, 0],
      [0, 10 ** 9, 0, 0],
    ],
    generated: pick(
      fc.tuple(instant, between(-5, 5), between(-30, 30), between(-400, 400)),
      fc.tuple(fc.tuple(nearChange, zone), fc.constant(0), fc.constant(0), between(-2, 2)),
    ),
  },
  "time.format": {
    table: [...instants.table, [[1, "UTC", ""]], [[1, "UTC", "_2006 Janet Month 05.0000000000 .99 1.01"]]],
    generated: fc.tuple(pick(instant, fc.tuple(recent, zone, named), fc.tuple(recent, zone, layout))),
  },
  "time.parse_ns": {
    table: [
      ["RFC1123", "Tue, 10 Nov 2009 23:00:00 EST"],
      ["RFC822Z", "10 Nov 09 23:00 -0330"],
      ["ANSIC", "Tue Nov  3 23:00:00.25 2009"],
      ["2006-01-02", "2023-02-29"],
      ["2006 002 01", "2024 060 02"],
      ["15:04", "10:30"],
      ["2006 ", "2024"],
      ["2006 MST", "2024 +3"],
      ["", ""],
    ],
    generated: layoutAndText,
  },
  "time.parse_rfc3339_ns": {
    table: each(
      "2262-04-11T23:47:16.854775807Z",
      "2262-04-11T23:47:16.854775808Z",
      "1677-09-21T00:12:43.145224192Z",
      "2024-01-01t00:00:00z",
      "2024-01-01T1:00:00Z",
      "2024-01-01 00:00:00Z",
      "2024-01-01T00:00:00",
    ),
    generated: fc.tuple(damaged(rfc3339, words("0 : Z ."))),
  },
  "time.parse_duration_ns": {
    table: each(
      "",
      "0",
      "-0",
      "1",
      "1h30m",
      "1.5d",
      "1y2w",
      "-9223372036854775808ns",
      "9223372036854775808ns",
      "300y",
      ".s",
    ),
    generated: fc.tuple(
      damaged(
        join(
          pick("", "", "-", "+"),
          run(join(amount, mostly(words("ns us µs μs ms s m h d w y"), words("x H"))), 3, 1),
        ),
        words(". - 0"),
      ),
    ),
  },
};
