// Tables, password hashes, card numbers and name-and-value pairs. The texts are model-labelled.
import { execFileSync } from "node:child_process";
import { sharedCluster } from "../support/postgres.js";
import { ALPHABETS, masked, random } from "./support.js";

const withoutMasks = (text) => text.replace(/\[REDACTED:\w+\]/g, "§");
const fill = (template) => template.replaceAll("§§§§§§§§", () => `${random(7)}7`);
const expected = (template) => template.replaceAll("§§§§§§§§", "§");
const S = "§§§§§§§§";

const TABLES = [
  `,Active?,Fee ($),Date of the last sign in,NAME\n0,yes,5,never,${S}\n`,
  `id,NAME,joined\n1,${S},2024-01-02\n2,${S},10:30:00\n`,
  `NAME,id\r${S},1\r`,
  `id,name,NAME\n1,ann,${S}\n2,"Lee, ""B""",${S}\n`,
  `\ufeff"NAME";"note"\n"${S}";"two\nlines"\n\n${S};x`,
  `Export of users\nid,NAME,,\n1,${S},,\n2,${S}\n`,
  `id\tNAME\n1\t${S}\n2\t\n`,
  `     1\tNAME,id\n     2\t${S},1\n`,
  `users.csv:1:NAME,id\nusers.csv:2:${S},1\n`,
  `--- a/u.csv\n+++ b/u.csv\n@@ -1,3 +1,3 @@\n id,NAME\n-1,${S}\n+1,${S}\n 2,${S}\n@@ -9 +9 @@\n-9,${S}\n\\ No newline at end of file\n+9,${S}\n`,
  `@@ -7,2 +7,2 @@ id,NAME,note\n 6,${S},a\n-7,${S},b\n+7,${S},c\n`,
  `@@ -1,2 +1,2 @@\n id\tNAME\n-1\t${S}\n+1\t${S}\n`,
  `@@ -1,2 +1,2 @@\n "user","NAME"\n-"Lee, B","${S}"\n+"Lee, C","${S}"\n`,
  `| id | **NAME** |\n|---|:--:|\n| 1 | \`${S}\` |\n\n| a | b |\n`,
  `+----+----------+\n| id | NAME |\n+----+----------+\n|  1 | ${S} |\n+----+----------+\n1 row in set`,
  `┌────┬──────────┐\n│ id │ NAME │\n├────┼──────────┤\n│ 1  │ ${S} │\n└────┴──────────┘`,
  `USER   ROLE    NAME\nann    admin   ${S}\nbo             ${S}\n`,
  `   id  NAME\n0   1  ${S}\n`,
  `Key         Value\n---         -----\nNAME    ${S}\nuser        ann\n`,
  `name,value\nhost,db\nNAME,${S}\n`,
  `*************************** 1. row ***************************\n      id: 1\nNAME: ${S}\n`,
  `COPY public.users (id, NAME) FROM stdin;\n1\t${S}\n\\.\n`,
  `INSERT INTO users (\`id\`, note, NAME) VALUES (1, 'it''s, (ok)', '${S}'),\n (2, now(), '${S}');`,
  `{"columns":["id","NAME"],"rows":[[1,"${S}"],[2,"${S}"]]}`,
  `{"values":[["id","NAME"],["1","${S}"]]}`,
];

describe.each([
  ["password", []],
  ["phone_no", ["phone_no"]],
])("the column %s", (name, maskedFields) => {
  test.each(TABLES)("is masked, and nothing else, in %j", (table) => {
    for (const ending of ["\n", "\r\n"]) {
      const template = table.replaceAll("NAME", name).replaceAll("\n", ending);
      expect(withoutMasks(masked(fill(template), { maskedFields }))).toBe(expected(template));
    }
  });

  test.each(["", "-x", "--csv", "-A", "-P border=2", "-P linestyle=unicode"])(
    "is masked as psql %s prints it",
    async (flags) => {
      const secret = `${random(11)}7`;
      for (const others of ["'ann' AS login, ", ...(flags === "" ? [""] : [])]) {
        const query = `SELECT ${others}'${secret}' AS ${name} FROM generate_series(1, 2)`;
        const args = ["-X", ...flags.split(" ").filter(Boolean), "-c", query, await sharedCluster()];
        const printed = execFileSync("psql", args, { encoding: "utf8" });
        expect(withoutMasks(masked(printed, { maskedFields }))).toBe(printed.replaceAll(secret, "§"));
      }
    },
  );
});

test.each([
  `annotations:\n  last-applied-configuration: |\n    {"env":[{"name":"DB_PASSWORD","value":"${S}"},{"name":"HOST","value":"db"}]}\n`,
  `Annotations: "{\\"env\\":[{\\"name\\":\\"API_KEY\\",\\"value\\":\\"${S}\\"}]}"`,
  `spec: {"args":["--password","${S}"],"env":[{"value":"${S}","name":"DB_PASSWORD"}]`,
  `env:\n- value: ${S}\n  name: DB_PASSWORD\n- name: HOST\n  value: db\n- name: API_KEY\n  valueFrom: {}\n`,
  `aws deploy ParameterKey=DbPassword,ParameterValue=${S} --region x`,
])("a pair is masked in %j", (template) => {
  expect(withoutMasks(masked(fill(template)))).toBe(expected(template));
});

test("password hashes are masked, whatever stands around them", () => {
  const hashes = [
    `$2b$12$${random(53)}`,
    `$6$${random(16)}$${random(86)}`,
    `$y$j9T$${random(22)}$${random(43)}`,
    `$argon2id$v=19$m=65536,t=3,p=4$${random(22)}$${random(43)}`,
    `pbkdf2_sha256$600000$${random(22)}$${random(43)}=`,
    `SCRAM-SHA-256$4096:${random(22)}==$${random(43)}=:${random(43)}=`,
    `{SSHA}${random(32)}`,
    `*${random(40, ALPHABETS.hex).toUpperCase()}`,
  ];
  for (const hash of hashes) expect(masked(`ann:${hash}:19000`)).toBe("ann:[REDACTED:password_hash]:19000");
  expect(masked({ password_hash: random(64, ALPHABETS.hex) }).password_hash).toBe("[REDACTED:credential]");
});

/** Appends Luhn's check digit, or one that is `off` from it. */
function card(start, off = 0) {
  const doubled = [...start]
    .reverse()
    .map((digit, at) => (at % 2 ? +digit : ((2 * digit) % 10) + (digit > 4)));
  return start + ((10 - (doubled.reduce((a, b) => a + b) % 10) + off) % 10);
}

test("a card number is masked in groups, or where cards are mentioned", () => {
  const [visa, amex] = [`4${random(14, ALPHABETS.digits)}`, `37${random(12, ALPHABETS.digits)}`];
  const grouped = card(visa).match(/.{4}/g);
  for (const text of [grouped.join(" "), grouped.join("-")])
    expect(masked(`Paid with ${text}.`)).toBe("Paid with [REDACTED:card_number].");
  expect(withoutMasks(masked(`id,card_no\n1,${card(visa)}\n2,${card(amex)}`))).toBe("id,card_no\n1,§\n2,§");
  expect(masked({ card: { number: card(visa) } }).card.number).toBe("[REDACTED:card_number]");
  for (const whole of [{ sheetId: card(visa) }, `card ${card(visa, 1)}`, `card 0.${card(visa)}`])
    expect(masked(whole)).toEqual(whole);
});

test.each([
  "| Name | Description |\n|---|---|\n| password | The password of the account |\n",
  "| Token | Meaning |\n|---|---|\n| YYYY | The year |\n",
  "connect(\n  user, password,\n  host, port,\n)\n",
  "Give your name, password, and mail address\nthen wait, read, and go on\n",
  'type Field =\n  | "password"\n  | "nickname";\n',
  "type Login struct {\n\tpassword    string\n\ttimeout     Duration\n}\n",
  "Password\n--------\nChoose a long one.\n",
  "name,password\nann,********\nbo,\n",
  "db.run(`INSERT INTO users (name, password) VALUES ($1, $2)`)",
])("%j stays whole", (text) => expect(masked(text)).toBe(text));
