import fc from "fast-check";
import {
  between,
  binary,
  damaged,
  each,
  join,
  list,
  mostly,
  pick,
  run,
  setOf,
  text,
  words,
} from "./operands.js";

const v4 = join(words("10.0.0 10.0.1 0.0.0 172.16.0 192.168.0 255.255.255"), ".", between(0, 255));
const v6 = join(
  words("2001:db8:: 2001:DB8:0:0:1:: :: fe80::1:0:0: 1:2:3:4:5:6:7:"),
  words("0 1 80 ff 100 ffff"),
);
const address = pick(v4, v4, v6, join(words(":: ::ffff:"), v4));
const narrow = pick(
  join(v4, "/", between(26, 33)),
  join(v6, "/", between(122, 129)),
  join("::ffff:", v4, "/", between(124, 128)),
);
const cidr = pick(
  narrow,
  join(v4, "/", between(0, 32)),
  join(v4, "/", between(22, 26)),
  join(v6, "/", between(97, 128)),
);
// OPA can crash on merging IPv6 blocks whose first byte is zero, IPv4-mapped ones among them.
const mergeable = cidr.filter((block) => !/^1?:/.test(block));
const collection = (item) => {
  const member = mostly(item, fc.tuple(item, fc.constant("label")));
  return pick(item, list(member), setOf(member), fc.dictionary(words("a b c"), member));
};

const escaped = run(mostly(pick(words("a b + = é / %20 %2B %c3%a9 %00 %26"), " "), words("% %2 %zz ;")), 4);
const host = mostly(
  words("example.com EXAMPLE.com é.test 10.0.0.1 [::1] [fe80::1%25en0] a:1 %c3%a9 %25"),
  words(" [::1 [1.2.3.4] [x] a[::1] [::1]x %41 a^b [fe80::1%25] [::1%25%41%20] [::1%25%2f] [::1%en0] ]"),
);
const uri = damaged(
  join(
    pick("https:", "HTTP:", "a+b.c:", "", "", words("1a: : mailto:")),
    mostly(
      join(
        "//",
        pick("", "", words("u@ u:p@ u%41@ a@b@ u%z@ é@")),
        host,
        pick("", "", words(":80 : :x :99999")),
      ),
      fc.constant(""),
    ),
    run(mostly(words("/ / a .. %2F %20 %41 %c3%a9 é : ! * ; @ ["), pick(" ", "%", "\\", "\n")), 5),
    pick("", join("?", escaped), "?", "??"),
    pick("", join("#", escaped), "#\n#"),
  ),
  words("/ : @ # ? [ ]"),
).filter((reference) => !/%c3(?!%a9)|(?<!%c3)%a9|%(?!c3|a9)[89a-f][\da-f]/i.test(reference));
const uris = {
  table: each("", "*", "//", "///a", "file:///etc/hosts", "a:b/c", "./a:b", "http://a b/"),
  generated: fc.tuple(uri),
};

export default {
  "net.cidr_is_valid": {
    table: each(
      "10.0.0.0/08",
      "010.0.0.0/8",
      "10.0.0/8",
      "10.0.0.0",
      "::/0",
      "fe80::1%en0/64",
      "1::2::3/64",
      "1:2:3:4:5:6:7::/64",
      "::00001/64",
    ),
    generated: fc.tuple(damaged(pick(cidr, join(address, "/", between(0, 130))), words(": . 0 / g"))),
  },
  "net.cidr_expand": {
    table: each("192.168.0.9/30", "::1.2.3.4/127", "1:0:0:2:0:0:0:0/127", "10.0.0.1"),
    generated: fc.tuple(narrow),
  },
  "net.cidr_merge": {
    table: each(
      [],
      ["10.0.0.0/25", "10.0.0.128/25"],
      ["192.0.2.112"],
      ["10.1.2.3", "172.16.1.1"],
      ["::1"],
      ["0.0.0.0/1", "128.0.0.0/1"],
      ["::/0", "10.0.0.0/8"],
    ),
    generated: fc.tuple(pick(list(mostly(mergeable, v4), 6), setOf(mergeable, 6))),
  },
  "net.cidr_contains_matches": {
    table: [
      ["10.0.0.0/8", "::ffff:10.1.1.1"],
      ["::/0", "10.1.1.1"],
      [["x"], []],
      [[1], []],
      [[], [1]],
      [[[]], "10.0.0.1"],
      [[[1]], []],
    ],
    generated: fc.tuple(collection(cidr), collection(pick(address, cidr))),
  },
  "urlquery.encode": { table: each("a b&c=d/é~*'()", binary("ff")), generated: fc.tuple(text) },
  "urlquery.decode": { table: each("%ff", "%", "a+b"), generated: fc.tuple(escaped) },
  "urlquery.encode_object": {
    table: each(
      {},
      { a: 1 },
      { a: [1] },
      { a: {} },
      { a: [] },
      new Map([
        [10, "a"],
        [9, "b"],
        [["x"], "c"],
      ]),
    ),
    generated: fc.tuple(fc.dictionary(text, pick(text, list(text), setOf(text)), { maxKeys: 3 })),
  },
  "urlquery.decode_object": {
    table: each(
      "",
      "a",
      "=",
      "&&a=1&a=2",
      "a=1=2",
      "a;b",
      "__proto__=1",
      "?a=1",
      "&".repeat(9999),
      "&".repeat(10_000),
    ),
    generated: fc.tuple(
      list(join(words("a b %61 é"), pick("=", "=", ""), escaped)).map((fields) => fields.join("&")),
    ),
  },
  "uri.parse": uris,
  "uri.is_valid": uris,
};
