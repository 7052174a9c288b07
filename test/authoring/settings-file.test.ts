import { execFileSync } from "node:child_process";
import { readSettingsFile } from "../support/settings.js";
import { tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";

await programs("opa");

function readByOpa(text) {
  const folder = tempFolder({ "octroi/data.yaml": text });
  return JSON.parse(
    execFileSync("opa", ["eval", "-b", folder, "--format", "raw", "data.octroi"], { encoding: "utf8" }),
  );
}

const SETTINGS = `servers:
  files:
    owner: équipe
    tools:
      read: &read
        description: |
          Two
          lines
        capability: files.read
        kind: read
        schema: { properties: { v: { enum: [VALUES] } } }
      write:
        owner: other
        <<: *read
        kind: write
grants:
  - id: office
    roles: [analyst]
    capabilities: [files.read]
    hours: { zone: UTC, from: 07:00, to: 22:30 }
denies:
`;
const withValues = (values) => SETTINGS.replace("VALUES", values);
const clean = withValues(
  `"no", 'on', !!str off, 1.10, 1e3, .5, +2, 0x1F, 0o17, ~, TRUE, 2026-01-01, 1:30, 1.2.3, _1, =`,
);

test.each([
  ["as it is", clean],
  ["with CRLF", clean.replaceAll("\n", "\r\n")],
  ["with CR", clean.replaceAll("\n", "\r")],
  ["with a byte-order mark", `\ufeff${clean}`],
  ["with document markers", `# Policy\n---\n${clean}...\n`],
  ["with a version", `%YAML 1.1\n---\n${clean}`],
  ["with a last, empty document", `${clean}---\n`],
])("the file %s is read as OPA reads it", async (_, text) => {
  const { settings } = await readSettingsFile(text);
  expect(settings).toEqual(readByOpa(text));
  expect(settings).toEqual((await readSettingsFile(clean)).settings);
  expect(settings.grants[0].hours.from).toBe("07:00");
  expect(settings.servers.files.tools.write).toMatchObject({ capability: "files.read", kind: "write" });
});

test.each([
  ...["no", "NO", "on", "y"].map((word) => [withValues(word), `line 11: OPA reads ${word} as a boolean`]),
  ...["010", "089", "1_000", "0b11", "-0x1", ".inf", "9007199254740993"].map((number) => [
    withValues(number),
    `line 11: ${number} can be read in two ways`,
  ]),
  [withValues("{ 1.0: a }"), "line 11: a key must be text"],
  [withValues("{ [a]: b }"), "line 11: a key must be text"],
  [withValues("{ 1: a, '1': b }"), "line 11: the key 1 is given twice"],
  [withValues("!!binary aGk="), "line 11: the tag"],
  [withValues("a\u0085b"), "line 11: a control character"],
  [
    withValues("*.example.com"),
    "line 11: no anchor is named .example.com; text that starts with * needs quotes",
  ],
  [Buffer.from(clean, "latin1").toString(), "line 3: a character in another encoding"],
  ...["“contractor”", "contractor\u00a0", "con\u200btractor"].map((role) => [
    `${clean}  - { id: d, roles: [${role}] }\n`,
    "line 22: denies[0].roles[0]: has a curly quote",
  ]),
  [clean.replace("owner: other", "capability: other"), "line 13: OPA would let << overwrite capability"],
  [`${clean}grants: []\n`, "line 22: the key grants is given twice"],
  [`${clean}---\ngrants: []\n`, "line 22: a second document"],
  [clean.replace("    roles", "\troles"), "line 18: Tabs"],
  [clean.replace("roles: ", "roles:\u00a0"), "line 18: a no-break space"],
  [clean.replace("zone: UTC", "zone: Mars/Olympus"), "line 20: grants[0].hours.zone: no such time zone"],
  [clean.replace("roles:", "role:"), "line 18: grants[0].role: unknown key"],
  ["grants: &self [*self]\n", "circular"],
])("what can't be read safely is named with its line (%#)", async (text, message) => {
  await expect(readSettingsFile(text)).rejects.toMatchObject({
    code: "invalid_settings",
    message: expect.stringContaining(message),
  });
});

test("aliases that multiply are refused", async () => {
  const levels = Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  await expect(readSettingsFile(["a0: &a0 [x]", ...levels].join("\n"))).rejects.toThrow(
    "Excessive alias count",
  );
});

test("a file of comments is empty settings, with a warning", async () => {
  expect(await readSettingsFile("# Nothing yet.\n")).toMatchObject({
    settings: {},
    warnings: ["line 1: the file sets nothing"],
  });
});
