// Text that would be costly to parse is refused before any parser sees it.
import { normalizePath } from "../../server/targets/file/path.js";
import { normalizeUri } from "../../server/targets/uri.js";
import { describeUrl } from "../../server/targets/url.js";
import { admitting } from "../manifest/fixtures.js";

const cjk = (length) => Array.from({ length }, (_, n) => String.fromCharCode(0x4e00 + (n % 20_000))).join("");
const withFormat = (format) => admitting({ properties: { v: { type: "string", format } } });

test.each(["https://", "HTTP:", " \x01ws:\\\\/", "ht\ttp://", "ftp://a@b:c@", "file://"])(
  "a long host after %j",
  (start) => {
    const url = `${start}${cjk(300)}/a@b`;
    for (const read of [describeUrl, normalizeUri])
      expect(() => read(url)).toThrow("host name that is too long");
  },
);

test("the longest host of DNS is read, and so is a long password, path or query", () => {
  const host = `${"a.".repeat(125)}com`;
  const long = "a".repeat(3000);
  expect(describeUrl(`https://u:${long}@${host}:65535/${long}?${long}`).host).toBe(host);
  expect(normalizeUri(`file:///${long}`).path).toBe(`/${long}`);
});

test.each(["\u0301\u0323", "\u0301\u200d", "\uff9e\u0301"])(
  "a path with a long run of the marks %j",
  (marks) => {
    expect(() => normalizePath(`/a${marks.repeat(16)}`)).toThrow("combining marks");
    expect(normalizePath(`/a${marks.repeat(15)}`)).toHaveLength(32);
  },
);

test.each([
  ["uri", `https://${cjk(300_000)}`, `https://${cjk(20)}.example`],
  ["url", `https://${"a".repeat(300)}`, `data:,${"a".repeat(100_000)}`],
  ["regex", "(a)".repeat(6000), "(a)"],
  ["email", `${"a".repeat(20_000)}@b.example`, "a@b.example"],
  ["time", `10:00:00.${"0".repeat(20_000)}Z`, "10:00:00.5Z"],
  ["byte", "!", "AAAA".repeat(25_000)],
])("format: %s", async (format, refused, accepted) => {
  const admit = await withFormat(format);
  expect(admit({ v: refused })).toBe(`The argument /v must match format "${format}".`);
  expect(admit({ v: accepted })).toEqual({ v: accepted });
});
