// One table of paths on a real disk, for every enforcer that resolves them.
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { resolvePaths } from "../../clients/typescript/src/enforce/index.js";
import { tempFolder } from "../support/files.js";
import { python } from "./stage.js";

const many = Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`many/${index}.pem`, ""]));
const base = tempFolder({
  "src/a": "",
  "src/deep/.ENV": "",
  "src/k/x.pem": "",
  "out/in/a": "",
  "out/.env": "",
  ...many,
});
const links = { "src/link": "../out/in", "src/deep/e\u0301": "../../out", "src/k/[x]": "../a", loop: "loop" };
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(base, name));
symlinkSync(Buffer.from("out/\xff", "latin1"), join(base, "bytes"));

const glob = true;
const search = ["/**/.env", `${base}/**/*.pem`];
const CASES = [
  [{ path: "src/a" }, []],
  [{ path: "src/a/below-a-file" }, []],
  [{ path: "src/link/new/b" }, ["out/in/new/b"]],
  [{ path: "src/LINK/a" }, ["out/in/a"]],
  [{ path: "src/deep/\u00e9/in" }, ["out/in"]],
  [{ path: "src/link/../a" }, ["out/a"]],
  [{ path: "src/link/../link" }, ["out/in", "out/link"]],
  [{ path: "src/l*/a", glob }, ["out/in/a"]],
  [{ path: "src/[k-m]i?k/a", glob }, ["out/in/a"]],
  [{ path: "src/z*/a", glob }, []],
  [{ path: "src/deep/*V", glob }, ["src/deep/.ENV"]],
  [{ path: "src/*/\\[x\\]", glob }, ["out/in/[x]", "src/a"]],
  [{ path: "src/**/in", glob }, ["out/in", "out/in/in", "src/a/in"]],
  [{ path: "src", search }, ["src/deep/.ENV", "src/k/x.pem"]],
  [{ path: "src", search: ["/elsewhere/**/.env"] }, []],
  [{ path: "src", search: ["/**/k/*"] }, ["src/k/[x]", "src/k/x.pem"]],
  [{ path: "src/d*", glob, search }, ["src/deep/.ENV"]],
  [{ path: "src/deep/e\u0301", search }, ["out", "out/.env", "src/deep/e\u0301/.env"]],
  [{ path: "many", search }, undefined],
  [{ path: "many", search, except: { [search[1]]: ["/**/many/*"] } }, []],
  [
    { path: "src", search, except: { [search[0]]: ["/**/*.pem", "/**/.env"] } },
    ["src/deep/.ENV", "src/k/x.pem"],
  ],
  [{ path: "loop" }, undefined],
  [{ path: "bytes" }, undefined],
];
const listed = CASES.map(([one]) => ({ glob: false, search: [], ...one, path: `${base}/${one.path}` }));

const ENFORCERS = {
  TypeScript: () => Promise.all(listed.map(async (one) => (await resolvePaths([one])).resolved)),
  Python() {
    const { command, args, env } = python("paths.py");
    return JSON.parse(execFileSync(command, args, { env, input: JSON.stringify(listed) }));
  },
};

test.each(Object.keys(ENFORCERS))("%s finds where each path leads", async (name) => {
  const answers = await ENFORCERS[name]();
  const found = listed.map(({ path }, index) => [
    CASES[index][0],
    answers[index][path]?.map((other) => other.slice(base.length + 1)).sort(),
  ]);
  expect(found).toEqual(CASES);
});
