import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { resolveLinks } from "../../clients/typescript/src/enforce/links.js";
import { tempFolder } from "../support/files.js";
import { openDesk } from "./desk.js";
import { reasonOf, wire } from "./wire.js";

const base = tempFolder({ "reports/q3.txt": "", "private/deep/key.txt": "" });
const folder = join(base, "reports");
const links = {
  latest: "q3.txt",
  key: "../private/deep/key.txt",
  deep: join(base, "private/deep"),
  dangling: "../private/new.txt",
  sideways: "deep/../new.txt",
  loop: "loop",
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));

const { client } = await openDesk({ folder });

describe.each([
  ["an absolute", `${folder}/`],
  ["a relative", ""],
])("%s path", (_, prefix) => {
  test.each([
    ["latest", "q3.txt"],
    ["new/file.txt", "new/file.txt"],
    ["deep/../q3.txt", "q3.txt"],
  ])("%s runs as %s", async (path, real) => {
    const { call, received } = wire({ client, resolveLinks: ["path"] });
    await call("read_file", { path: prefix + path }, { "octroi/idempotencyKey": prefix + path });
    expect(received().map((params) => params.arguments.path)).toEqual([join(folder, real)]);
  });

  test.each([
    ["key", "no_grant"],
    ["deep/key.txt", "no_grant"],
    ["deep/not/yet.txt", "no_grant"],
    ["dangling", "no_grant"],
    ["sideways", "no_grant"],
    ["missing/../key", "no_grant"],
    ["loop", "invalid_target"],
  ])("%s is denied", async (path, reason) => {
    const { call, received } = wire({ client, resolveLinks: ["path"] });
    expect([reasonOf(await call("read_file", { path: prefix + path })), received()]).toEqual([reason, []]);
  });
});

test("only the named arguments are resolved, in lists too", async () => {
  const link = join(folder, "latest");
  expect(await resolveLinks({ paths: [link, 7], content: link }, ["path", "paths"])).toEqual({
    paths: [join(folder, "q3.txt"), 7],
    content: link,
  });
});
