import { randomUUID } from "node:crypto";
import { ALPHABETS, masked, privateKey, random, screen, screenJson, textResult, TOKENS } from "./support.js";

const MASK = /\[REDACTED:\w+\]/g;
/** The masked text, with `§` for each mask. */
const shape = (text, rules) => masked(text, rules).replace(MASK, "§");
const lines = (strings) => strings.raw[0].trim().split(/\n\s*/);

test.each(Object.keys(TOKENS))("masks a %s", (kind) => {
  expect(screen(`use (${TOKENS[kind]()}), then stop`)).toMatchObject({
    value: `use ([REDACTED:${kind}]), then stop`,
    redactions: [{ kind, count: 1 }],
  });
});

const CONTEXTS = lines`
  DB_PASSWORD=§
  export AWS_SECRET_ACCESS_KEY=§
  STRIPE_KEY="§" # live
  GITHUB_TOKEN_2='§'
  docker run -e API_KEY=§ image
  password: §
  - clientSecret: "§"
  aws_secret_access_key = §
  spring.datasource.password=§
  //registry.example/:_authToken=§
  const apiKey = "§";
  api_key: str = '§'
  config["token"] = "§"
  'password' => '§',
  secret := "§"
  the row {'password': '§', 'id': 7} failed
  cut off: {"user": "a", "access_token": "§
  login failed, password=§, retrying
  <password>§</password>
  <add key="ApiKey" value="§" />
  mysql --password=§ -h db
  tool --token § --verbose
  curl -u admin:§ https://example.com
  ALTER ROLE app PASSWORD '§';
  postgres://app:§@db.example:5432/app
  redis://:§@cache
  Server=db;User Id=sa;Password=§;Encrypt=true
  AccountName=a;AccountKey=§;EndpointSuffix=b
  host=db password=§ dbname=app
  https://example.com/a?user=1&access_token=§&page=2
  Authorization: Bearer §
  curl -H "Authorization: Basic §" -v
  API key: §
  **Password**: §
  - **API key:** §
  ENV API_KEY §
  machine example.com login ada password §
  define('DB_PASSWORD', '§');
  X-Api-Key: §`.concat(
  "A=1\r\nSECRET=§\r\nB=2",
  "\ufeffPASSWORD=§",
  "- name: DB_PASSWORD\n  value: §\n- name: PORT",
  "password: |\n  §\nuser: a",
);

test.each(CONTEXTS)("masks generated values in %j", (context) => {
  for (const alphabet of ["base62", "base64url", "hex"]) {
    for (const length of [20, 32, 40, 300]) {
      expect(shape(context.replace("§", `a${random(length, ALPHABETS[alphabet])}`))).toBe(context);
    }
  }
});

test.each([
  ["PASSWORD=swordfish", "PASSWORD=§"],
  ['secret: "this is a secret"', 'secret: "§"'],
  ['client_secret = "my-client-secret"', 'client_secret = "§"'],
  ["password: swordfish", "password: §"],
  ["password: Tr0ub4dor&3", "password: §"],
  ["DB_PASSWORD=пароль", "DB_PASSWORD=§"],
  ["DB_PASSWORD=a\"b'c;d#e", "DB_PASSWORD=§"],
  ['passphrase = "correct horse battery staple"', 'passphrase = "§"'],
  [String.raw`password = ";a\"b" # old`, 'password = "§" # old'],
  ["user=ada password=swordfish host=db", "user=ada password=§ host=db"],
  ["UID=sa;PWD=swordfish;", "UID=sa;PWD=§;"],
  ["secret: /Bjkjj3D60/xpfkf", "secret: §"],
  ["my password=hunter2.", "my password=§."],
  ["amqp://app:p@ss#1@broker/", "amqp://app:§@broker/"],
  ["mysql://app:ab/cd+ef/gh@db/app", "mysql://app:§@db/app"],
  ["Cookie: theme=dark; sid=0123456789abcdef01\nAccept: */*", "Cookie: §\nAccept: */*"],
])("masks a chosen password in %j", (text, expected) => expect(shape(text)).toBe(expected));

test.each(
  lines`
  Reset your password: open Settings, then choose a new one.
  The token is sent in the Authorization header as a Bearer token.
  Authorization: required for all routes
  password: string;
  password: Optional[str] = None
  password = getpass()
  password = os.environ["DB_PASSWORD"]
  const token = tokens[index + 1];
  const { password, secret } = options;
  self.password = password
  connect(user=user, password=password)
  if (password === confirmation) return;
  url = "password=" + encode(value) + "&a=1"
  function f(t){return{password:!0,token:t.token,secret:e}}
  token: "Identifier"
  password: "Password is required"
  DB_PASSWORD=
  DB_PASSWORD=$DB_PASSWORD
  password: "{{ vault_password }}"
  API_KEY=<your key>
  API_KEY=your-key-here
  password: ********
  PWD=/home/ada/projects
  max_tokens: 4096
  PASSWORD_MIN_LENGTH=12
  SORT_KEY=created_at
  password_file: /run/secrets/db
  https://example.com:8443/@scope/name?email=a@example.com
  git@example.com:team/repo.git
  Enter your login and password to continue
  ENV API_KEY $API_KEY
  https://service-account-for-deploys@example.com/repo.git
  pip install scikit-learn task-management-dashboard-for-teams`,
)("leaves %j alone", (text) => expect(masked(text)).toBe(text));

test("leaves hashes, UUIDs and page tokens alone", () => {
  const data = {
    commit: random(40, ALPHABETS.hex),
    sha256: random(64, ALPHABETS.hex),
    integrity: `sha512-${random(86, ALPHABETS.base64)}==`,
    key: randomUUID(),
    nextPageToken: random(40),
    public_key: random(44),
    hasPassword: "sometimes",
    tokens: 123456,
    secret: false,
  };
  const yaml = Object.entries(data)
    .map((entry) => entry.join(": "))
    .join("\n");
  const result = { ...textResult(yaml), structuredContent: data };
  expect(screen(result)).toMatchObject({ value: result, redactions: [] });
});

test("masks members by their names", () => {
  const data = (secret, number = secret) => ({
    password: secret,
    pin: { passcode: number },
    headers: { Authorization: [`Bearer ${secret}`] },
    env: [
      { name: "API_TOKEN", value: secret },
      { name: "PORT", value: "8080" },
    ],
    client_secret: { sensitive: true, value: secret },
  });
  expect(JSON.parse(screen(data(random(20), 123456)).json.replace(MASK, "§"))).toEqual(data("§"));
});

test("masks a token that stands for a URL's user", () => {
  expect(shape(`git clone https://${random(40, ALPHABETS.hex)}@example.com/a`)).toBe(
    "git clone https://§@example.com/a",
  );
});

test("masks a secret in a terminal's colours", () => {
  const token = TOKENS.github_token();
  const matched = `\x1b[01;31m\x1b[K${token.slice(0, 4)}\x1b[m\x1b[K${token.slice(4)}`;
  expect(shape(`\x1b[32m${token} ok`)).toBe("\x1b[32m§ ok");
  expect(shape(matched)).toBe("\x1b[01;31m\x1b[K§");
  expect(shape("\x1b[36mpassword\x1b[0m=swordfish")).toBe("\x1b[36mpassword\x1b[0m=§");
});

test("masks keys", () => {
  expect(masked({ [TOKENS.github_token()]: 1 })).toEqual({ "[REDACTED:github_token]": 1 });
});

describe("a private key", () => {
  const pem = privateKey();
  const rows = pem.split("\n");

  test.each([
    ["whole", `a\n${pem}\nb`, "a\n§\nb"],
    ["encrypted", privateKey({ cipher: "aes-128-cbc", passphrase: random(8) }), "§"],
    ["with CRLF", pem.replaceAll("\n", "\r\n"), "§"],
    ["on one line", `a ${pem.replaceAll("\n", " ")} b`, "a § b"],
    ["escaped", `a "${pem.replaceAll("\n", "\\n")}" b`, 'a "§" b'],
    ["with line numbers", rows.map((row, index) => `${index}\t${row}`).join("\n"), "0\t§"],
    ["without its end", `${rows.slice(0, 3).join("\n")}\nand so on`, "§\nand so on"],
    ["cut inside a line", `${rows[0]}\n${rows[1]}\n${rows[2].slice(0, 9)}`, "§"],
    ["without its beginning", `it ends:\n${rows.slice(2).join("\n")}`, "it ends:\n§"],
  ])("%s", (_, text, expected) => expect(shape(text)).toBe(expected));

  test("as a list of lines", () => {
    const kept = masked([...rows, "after"]).filter((row) => !row.match(MASK));
    expect(kept).toEqual([rows[0], rows.at(-1), "after"]);
  });

  test("but not code about keys", () => {
    const code = `if (pem.startsWith("${rows[0]}") && isAcceptableLength(pem) && pem.endsWith("${rows.at(-1)}"))`;
    expect(masked(code)).toBe(code);
  });
});

describe("escaped spellings", () => {
  const token = TOKENS.github_token();

  test("in the result's own JSON", () => {
    expect(screenJson(`"${token.replace("_", "\\u005f")}"`).json).toBe('"[REDACTED:github_token]"');
  });

  test.each([
    [`log: ${token.replace("_", "\\u005f")}`, "log: §"],
    [`log: a\\n${token}\\nb`, "log: a\\n§\\nb"],
    [String.raw`log: {\\\"password\\\":\\\"hunter2\\\"}`, String.raw`log: {\\\"password\\\":\\\"§\\\"}`],
    [String.raw`log: https:\/\/app:hunter2@host`, String.raw`log: https:\/\/app:§@host`],
    ["next=redis%3A%2F%2Fapp%3Ahunter2%40host", "next=redis%3A%2F%2Fapp%3A§%40host"],
  ])("in text %#", (text, expected) => expect(shape(text)).toBe(expected));
});

describe("a bundle's own rules", () => {
  const canary = `${random(10)}".*é`;
  const rules = { patterns: [{ name: "badge", pattern: "(?i)emp-\\d{4}|z*" }], canaries: [canary] };

  test("mask patterns and canaries, and tell only the record which was a canary", () => {
    expect(screen(`😀 EMP-1234, ${JSON.stringify(canary)}`, rules)).toMatchObject({
      value: '😀 [REDACTED:badge], "[REDACTED:credential]"',
      redactions: [
        { kind: "badge", count: 1 },
        { kind: "canary", count: 1 },
      ],
    });
  });

  test.each([
    ["under another mask", { password: `a${canary}` }],
    ["in a classified field", { notes: [canary] }],
    ["in a cursor", { nextCursor: canary }],
    ["past the cap", textResult("a".repeat(1000) + canary)],
  ])("count a canary %s", (_, result) => {
    const { json, redactions } = screen(result, { ...rules, maskedFields: ["notes"], maxBytes: 300 });
    expect(redactions).toContainEqual({ kind: "canary", count: 1 });
    expect(json).not.toContain(canary.slice(0, 10));
  });
});
