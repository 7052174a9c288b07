import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { tempFolder } from "../support/files.js";

const script = (says) => `#!/bin/sh\necho ${says}\n`;
const checksum = (text) => `${createHash("sha256").update(text).digest("hex")}  tool\n`;
const says = (env) => execFileSync("tool", { env, encoding: "utf8" }).trim();

function folderWithTool(text) {
  const folder = tempFolder({ tool: script(text) });
  chmodSync(join(folder, "tool"), 0o755);
  return folder;
}

const RELEASES = {
  "/good": script("released"),
  "/good.sha256": checksum(script("released")),
  "/bad": script("tampered"),
  "/bad.sha256": checksum(script("released")),
  "/unlisted": script("released"),
};

let server;
let requests;
beforeAll(async () => {
  server = createServer(({ url }, response) => {
    requests++;
    response.writeHead(RELEASES[url] ? 200 : 404, { connection: "close" }).end(RELEASES[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  jest.spyOn(console, "error").mockImplementation(() => {});
});
beforeEach(() => (requests = 0));
afterAll(() => server.close());

/** A PATH without micromamba, an empty tools folder, and a catalogue of one program. */
function setting({ release, ...row }, PATH = tempFolder()) {
  const url = release && `http://127.0.0.1:${server.address().port}${release}`;
  return {
    env: { PATH },
    tools: tempFolder(),
    catalogue: { tool: { install: "get tool", release: url, ...row } },
  };
}

test("a program on PATH is used as it is", async () => {
  const folder = folderWithTool("mine");
  const options = setting({ release: "/good" }, folder);
  expect(await requirePrograms(["tool"], options)).toEqual({ tool: join(folder, "tool") });
  expect([options.env.PATH, requests]).toEqual([folder, 0]);
});

test("one that fails its check gives way to one that passes", async () => {
  const check = (path) => readFileSync(path, "utf8").includes("new");
  const options = setting({ check, folders: [folderWithTool("new")] }, folderWithTool("old"));
  await requirePrograms(["tool"], options);
  expect(says(options.env)).toBe("new");
});

test("one with a variable is named there, and PATH stays", async () => {
  const folder = folderWithTool("mine");
  const options = setting({ variable: "TOOL", folders: [folder] }, "");
  await requirePrograms(["tool"], options);
  expect(options.env).toEqual({ PATH: "", TOOL: join(folder, "tool") });
});

test("a release is downloaded once", async () => {
  const options = setting({ release: "/good", conda: ["tool"] });
  await requirePrograms(["tool"], { ...options, env: { ...options.env } });
  await requirePrograms(["tool"], options);
  expect([says(options.env), requests]).toEqual(["released", 2]);
});

test.each(["/bad", "/unlisted"])(
  "the release %s is not kept, and the install command is named",
  async (release) => {
    const options = setting({ release });
    await expect(requirePrograms(["tool"], options)).rejects.toThrow("tool: get tool");
    expect(readdirSync(options.tools)).toEqual([]);
  },
);
