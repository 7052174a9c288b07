// Harmless commands for the scratch tree of bash.test.ts. No word starts with a slash, and none climbs out of the tree.
import fc from "fast-check";

export const FILES = [
  ...["a.txt", "b.txt", ".env", "two words", "-n", "[x]", "src/a.txt", "src/c.md", "src/.env", "src/x"],
  ...["src/lib/a.txt", "src/lib/d.md", "test/b.txt", "../outside.txt"],
];

/** Each does more in zsh or under POSIXLY_CORRECT than in plain bash. */
export const READ_DIFFERENTLY = [
  "printf %d 'path[$(id)1]'",
  'echo "$?[path[\\$(id)1]]"',
  "{ echo a } always { id ; }",
  "echo x >! new",
  "cat ^x",
  "cat .envx#",
  "cat ''~/b.txt",
  "cut -c1- a.txt -d .env",
  "sed 'r .env' a.txt -e p",
  "uniq a.txt -c",
];

const PROGRAMS =
  `cat head tail wc nl tac cut paste sort uniq comm cmp diff od base64 sha256sum grep rg sed awk ls find du
  stat echo printf test tee touch mkdir rm rmdir cp mv chmod`.split(/\s+/);
const GIT = "status diff log show blame grep add commit rm mv restore reset checkout switch stash".split(" ");

const pick = (values) => fc.constantFrom(...values);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.flat().filter(Boolean).join(" "));
const seldom = (usual, rare) => fc.oneof({ weight: 5, arbitrary: usual }, rare);

const QUOTINGS = [
  (text) => (/^[\w./:=~^+-]+$/.test(text) ? text : `'${text}'`),
  (text) => `'${text}'`,
  (text) => `"${text.replace(/["$\\`]/g, "\\$&")}"`,
  (text) => text.replace(/./g, "\\$&"),
  (text) => `"${text.slice(0, 1)}"''$'${text.slice(1).replaceAll("\\", "\\\\")}'`,
  (text) => `"$(cat <<'EOF'\n${text}\nEOF\n)"`,
];
const quoted = (text) =>
  fc.tuple(text, seldom(fc.constant(QUOTINGS[0]), pick(QUOTINGS))).map(([value, quote]) => quote(value));

const name = pick([
  ...FILES,
  ".",
  "src",
  "src/",
  "src/.",
  "src/lib",
  "test",
  "lib",
  "new",
  "src/new",
  "-",
  "./a.txt",
]);
const glob = pick([
  ...[
    "*",
    "./*",
    "*.txt",
    "./?.txt",
    "src/*",
    "src/.*",
    "src/.e*",
    "s*/a.txt",
    "src/*/*.md",
    "src/**",
    "./[x]",
  ],
  ...["./[ab].txt", "src/[!a]*", "'src'/*.md", "{a,b}.txt", "src/{lib/,}a.txt", "~/a.txt", "'*.txt'", "'s*'"],
  ...["^a.txt", "b.txtx#", "./*.txt~a*", "''~/a.txt", "!", "./*v", "a.txt}"],
]);
const path = seldom(quoted(name), glob);
const revision = pick([
  "HEAD",
  "HEAD~1",
  "HEAD~1..HEAD",
  "HEAD:a.txt",
  "HEAD:./a.txt",
  "HEAD~1:src",
  ":src/x",
]);

const sedScript = fc
  .array(
    pick([
      ...[
        "p",
        "1p",
        "$d",
        "s/a/b/",
        "s|a|b|g",
        "y/a/b/",
        "/a/",
        "1,2",
        "!",
        "{",
        "}",
        ";",
        "\n",
        " ",
        "a x",
        "i\\",
      ],
      ...["s/", "/", "[", "]", "\\", "#", ":a", "b", "w new", "r b.txt", "e id", "e"],
    ]),
    { minLength: 1, maxLength: 4 },
  )
  .map((parts) => parts.join(""))
  .filter((script) => !/[erw][^;\n]*\//.test(script));

const BY_ROLE = {
  number: pick(["1", "2"]),
  // A name where the table expects text shows whether the program opens it.
  text: quoted(pick(["marker", "1", "+x", "b.txt", ".env", "new", "path[$(id)1]"])),
  revision: seldom(revision, path),
  object: seldom(revision, path),
  checkout: revision,
  "line-range": quoted(pick(["1,1:b.txt", "1,1:.env"])),
  "in-place": pick(["", ".bak"]),
  "sed-script": quoted(sedScript),
  "awk-script": quoted(pick(["1", "{print $1}", "NR>0", '{print > "new"}', '{getline < "b.txt"}1'])),
  "printf-format": quoted(pick(["%s", "%n", "a", "%d", "%*s", "%s%x"])),
};
const ofRole = (role) => BY_ROLE[role] ?? path;
const words = (text = "") => [text].flat().join(" ").split(/\s+/).filter(Boolean);

function option(names, roles) {
  return pick(words(names)).chain((written) => {
    const option = written.replace("[=]", "").replace("NUM", "1");
    if (!roles) return fc.constant(option);
    const separators = [option.startsWith("--") ? "=" : "", ...(written.endsWith("[=]") ? [] : [" "])];
    return fc.tuple(pick(separators), ofRole(roles)).map((parts) => option + parts.join(""));
  });
}

function invocation(program, { flags, options = {}, operands, paths }) {
  const follows = (flag) => program === "tail" && /^-f$|^--follow/i.test(flag);
  const listed = [
    ...words(flags)
      .filter((flag) => !follows(flag))
      .map((flag) => option(flag)),
    ...Object.entries(options).map(([names, roles]) => option(names, roles)),
  ];
  const anyOption = listed.length > 0 ? fc.oneof(...listed) : fc.constant("");
  const some = (maxLength) => fc.array(anyOption, { maxLength }).map((all) => all.join(" "));
  const clustered = some(3).map((text) => text.replace(/^(-\w) -(\w)/, "$1$2"));
  const given = words(operands).map((role) =>
    role.endsWith("...") ? fc.array(ofRole(role.slice(0, -3)), { maxLength: 2 }) : ofRole(role),
  );
  const rest = paths ? [pick(["", "--"]), fc.array(path, { maxLength: 2 })] : [];
  const dashes = seldom(fc.constant(""), fc.constant("--"));
  return joined(
    fc.constant(program),
    fc.oneof(some(2), clustered),
    dashes,
    ...given,
    seldom(fc.constant(""), some(1)),
    ...rest,
  );
}

/** Fragments on which a parser and bash could disagree. `id` and `.env` must never be reached unnamed. */
const soup = fc
  .array(
    pick([
      ...[
        "echo ",
        "echo ",
        "cat ",
        "id",
        ".env",
        "a.txt",
        " ",
        " ",
        "\n",
        ";",
        "&",
        "|",
        "#",
        "\\",
        "\\\n",
        "'",
        '"',
      ],
      ...[
        "$",
        "$'",
        "`",
        "(",
        ")",
        "{ ",
        "}",
        "{",
        ",",
        "<",
        ">",
        "2",
        "<<E\n",
        "<<'E'\n",
        "<<-E\n",
        "\nE\n",
        "\t",
      ],
      ...["\"$(cat <<'E'\n", '\nE\n)"', "E", "!", "=", "[", "]", "*", "time ", "\u00a0"],
      ...["$?", "^", "~", "''", " } ", "always ", "<1-9>"],
    ]),
    { minLength: 1, maxLength: 9 },
  )
  .map((parts) => `echo ${parts.join("")}`);

export function commands(table) {
  const names = [...PROGRAMS, ...GIT.map((subcommand) => `git ${subcommand}`)];
  const redirection = joined(pick([">", ">>", ">!", "<", "2>", "&>", "<>", "2>&1 >"]), path);
  const simple = joined(
    seldom(fc.constant(""), pick(["command", "time", "timeout 5", "!"])),
    fc.oneof(...names.map((program) => invocation(program, table[program]))),
    seldom(fc.constant(""), redirection),
  );
  const cd = pick(["cd src", "cd src/lib", "cd missing", "cd ..", "command cd test", "! cd src", "(cd src)"]);
  const operator = pick(["&&", "||", ";", "\n", "|", "& "]);
  const script = fc.oneof(
    { weight: 3, arbitrary: simple },
    joined(cd, operator, simple),
    joined(simple, operator, simple),
    fc.tuple(cd, simple, simple).map(([test, yes, no]) => `if ${test}; then ${yes}; else ${no}; fi`),
  );
  const wrapped = fc
    .tuple(pick(["bash", "sh"]), script)
    .map(([shell, text]) => `${shell} -c '${text.replaceAll("'", "'\\''")}'`);
  return fc.oneof({ weight: 6, arbitrary: script }, wrapped, { weight: 3, arbitrary: soup });
}
