import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { tempFolder } from "../support/files.js";

const script = (says) => `#!/bin/sh\necho ${says}\n`;
const checksum = (text) => `${createHash("sha256").update(text).digest("hex")}  tool\n`;
const says = (env) => execFileSync("tool", { env, encoding: "utf8" }).trim();

function folderWith(name, content) {
  const folder = tempFolder({ [name]: content });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

const folderWithTool = (text) => folderWith("tool", script(text));

const RELEASES = {
  "/good": script("released"),
  "/good.sha256": checksum(script("released")),
  "/bad": script("tampered"),
  "/bad.sha256": checksum(script("released")),
  "/unlisted": script("released"),
};

const getuid = jest.spyOn(process, "getuid");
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
afterEach(() => getuid.mockReset());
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
  const newer = folderWithTool("new");
  const options = setting({ check, folders: () => [newer] }, folderWithTool("old"));
  await requirePrograms(["tool"], options);
  expect(says(options.env)).toBe("new");
});

test("a Debian package's program is found though it is not on PATH, and hides none that is", async () => {
  const env = { PATH: tempFolder() };
  const options = { env: { ...env }, tools: tempFolder(), catalogue: { env: { debian: ["coreutils"] } } };
  expect(await requirePrograms(["env"], options)).toEqual({ env: "/usr/bin/env" });
  expect(options.env.PATH).toBe(`${env.PATH}:/usr/bin`);
});

test("one with a variable is named there, and PATH stays", async () => {
  const folder = folderWithTool("mine");
  const options = setting({ variable: "TOOL", folders: () => [folder] }, "");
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

test("suites that ask at the same time share one download", async () => {
  const options = setting({ release: "/good" });
  await Promise.all([1, 2, 3].map(() => requirePrograms(["tool"], { ...options, env: { ...options.env } })));
  expect(requests).toBe(2);
});

test("the lock of a run that was killed is taken over", async () => {
  const options = setting({ release: "/good" });
  symlinkSync(String(spawnSync("true").pid), join(options.tools, "tool.lock"));
  await requirePrograms(["tool"], options);
  expect(says(options.env)).toBe("released");
});

describe("with apt-get", () => {
  /** A stand-in that logs its arguments, and installs `tool` beside itself. */
  function withAptGet(row) {
    const install = `case "$*" in *install*) /bin/ln -s ${folderWithTool("debian")}/tool "\${0%/*}";; esac`;
    const folder = folderWith("apt-get", `#!/bin/sh\necho "$*" >> "$0.log"\n${install}\n`);
    return { folder, ...setting({ install: undefined, debian: ["tool-core", "tool-data"], ...row }, folder) };
  }

  test("root gets Debian's packages", async () => {
    getuid.mockReturnValue(0);
    const { folder, ...options } = withAptGet();
    await requirePrograms(["tool"], options);
    expect(says(options.env)).toBe("debian");
    expect(readFileSync(join(folder, "apt-get.log"), "utf8")).toMatch(
      /update\n.*install .*tool-core tool-data\n$/,
    );
  });

  test("the machine is left alone if the program can be had another way", async () => {
    getuid.mockReturnValue(0);
    const { folder, ...options } = withAptGet({ release: "/good" });
    await requirePrograms(["tool"], options);
    expect(readdirSync(folder)).toEqual(["apt-get"]);
  });

  test("another user is given the one command to run", async () => {
    getuid.mockReturnValue(1000);
    const { folder, ...options } = withAptGet({ brew: "tool", conda: ["tool"] });
    await expect(requirePrograms(["tool"], options)).rejects.toThrow(
      /\n {2}tool: sudo apt-get install tool-core tool-data$/,
    );
    expect(readdirSync(folder)).toEqual(["apt-get"]);
  });
});

test.each([
  ["brew", "brew install tool"],
  ["nothing", "conda install -c conda-forge tool=2"],
])("with %s on PATH, the command to run is `%s`", async (manager, command) => {
  const row = { install: undefined, debian: ["tool"], brew: "tool", conda: ["tool=2"] };
  await expect(requirePrograms(["tool"], setting(row, folderWith(manager, "")))).rejects.toThrow(
    `tool: ${command}`,
  );
});

test("a program with no row is refused", async () => {
  await expect(requirePrograms(["other"], setting({}))).rejects.toThrow("other has no row");
});
