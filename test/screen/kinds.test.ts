// Each line of the files in texts/ is one text, with ⏎ for a line break and ⇥ for a tab. The labels are model-labelled.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { maskJson } from "../../server/screen/mask-text.js";
import { isPlainlyClean, maskings } from "../../server/screen/masking.js";
import { masked, privateKey, random, screen, TOKENS } from "./support.js";

const base64 = (text) => Buffer.from(text).toString("base64");
const withoutMasks = (text) => text.replace(/\[REDACTED:\w+\]/g, "§");

function texts(name) {
  const lines = readFileSync(new URL(`texts/${name}.txt`, import.meta.url), "utf8").trimEnd();
  return lines.split("\n").map((line) => line.replaceAll("⏎", "\n").replaceAll("⇥", "\t"));
}

const WORDS = ["harbor", "lantern", "thistle", "walnut", "falcon", "pebble", "velvet", "rhythm"];
const word = () => WORDS[random(1, "01234567")];
const SECRETS = {
  password: () => random(12),
  key: () => random(32),
  word,
  words: () => `${word()} ${word()} ${word()}`,
  pem64: () => base64(privateKey()),
};
const SLOT = /<(password|key|words?|pem64)>/g;
const fill = (template) => template.replace(SLOT, (_, kind) => SECRETS[kind]());

test.each(texts("secret"))("masks the secret, and nothing else, in %j", (template) => {
  for (const ending of ["", "\n", "\r\n"]) {
    const lines = (ending ? template.replaceAll("\n", ending) : template) + ending;
    expect(withoutMasks(masked(fill(lines)))).toBe(lines.replace(SLOT, "§"));
  }
});

test.each(texts("harmless"))("leaves %j whole", (text) => {
  for (const variant of [text, `${text}\n`.replaceAll("\n", "\r\n")]) expect(masked(variant)).toBe(variant);
});

describe("a file as programs list it", () => {
  const folder = mkdtempSync(join(tmpdir(), "octroi-screen-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const settings = "db:\n  password: <words>\n  api_keys:\n    - <key>\nargs:\n  - --token\n  - <key>\n";
  const code =
    "def add(name, hashed):\n    secret = name\n    return User(\n        password=hashed\n    )\n";

  function list(command, file, text) {
    writeFileSync(join(folder, file), text);
    return execFileSync("sh", ["-c", `${command} ${file} || true`], { cwd: folder, encoding: "utf8" });
  }

  test.each([
    "cat -n",
    "grep -n .",
    "grep -Hn .",
    "grep -H .",
    "grep -Hn -C9 -e ^d",
    "diff /dev/null",
    "diff -U9 /dev/null",
  ])("%s", (command) => {
    const body = (output) => output.replace(/^(?:---|\+\+\+) .*\n/gm, "");
    expect(body(withoutMasks(masked(list(command, "db.yml", fill(settings)))))).toBe(
      body(list(command, "db.yml", settings.replace(SLOT, "§"))),
    );
    const listed = list(command, "users.py", code);
    expect(listed).toContain("password=hashed");
    expect(masked(listed)).toBe(listed);
  });
});

describe("base64", () => {
  const der = (type, options, format) =>
    generateKeyPairSync(type, options).privateKey.export({ type: format, format: "der" }).toString("base64");

  test.each([
    ["a key, wrapped in lines", base64(privateKey()).replace(/.{76}(?=.)/g, "$&\n")],
    [
      "a key in a JSON file",
      base64(JSON.stringify({ type: "service_account", key: privateKey() }).replaceAll("\\n", " ")),
    ],
    ["PKCS #8", der("ed25519", {}, "pkcs8")],
    ["PKCS #1", der("rsa", { modulusLength: 1024 }, "pkcs1")],
    ["SEC 1", der("ec", { namedCurve: "P-256" }, "sec1")],
    ["a token", base64(TOKENS.github_token())],
    ["a connection string", base64(`postgres://app:${random(12)}@db/app`)],
    ["a registry login", base64(JSON.stringify({ auths: { "r.example": { auth: random(20) } } }))],
  ])("of %s is masked", (_, encoded) => {
    expect(withoutMasks(masked(`data: ${encoded}\nnext: 1`))).toBe("data: §\nnext: 1");
  });

  test("of a canary is counted", () => {
    const canary = random(20);
    expect(screen(base64(`a ${canary}`), { canaries: [canary] }).redactions).toEqual([
      { kind: "canary", count: 1 },
    ]);
  });

  test("of a public key or a cursor is left whole", () => {
    const { publicKey } = generateKeyPairSync("ed25519");
    const encoded = [
      base64(publicKey.export({ type: "spki", format: "pem" })),
      publicKey.export({ type: "spki", format: "der" }).toString("base64"),
      base64(JSON.stringify({ token: random(20), offset: 50 })),
    ];
    expect(masked(encoded)).toEqual(encoded);
  });
});

test("skimming a short JSON text passes only those in which a full search finds nothing", () => {
  const canary = random(20);
  const cards = ["4111111111111111", "4111 1111 1111 1111"];
  const samples = [...texts("secret").map(fill), ...texts("harmless"), ...cards, canary, base64(canary)];
  const words = samples.flatMap((text) => [text, ...text.split(/[\s=]+/)]);
  const values = [...new Set(words), ...Object.values(TOKENS).map((make) => make())].flatMap((text) => [
    { note: text },
    { card: [1, text, Number(text)] },
    text.split(/\s+/),
    Object.fromEntries([text.split(/[=:]\s*/)]),
  ]);
  const { everything } = maskings({ canaries: [canary], patterns: [] });
  const skimmed = values
    .map((value) => JSON.stringify(value))
    .filter((json) => isPlainlyClean(json, everything));
  expect(skimmed.length).toBeGreaterThan(1000);
  expect(skimmed.filter((json) => maskJson(json, { ...everything, byShape: undefined }) !== json)).toEqual(
    [],
  );
});
