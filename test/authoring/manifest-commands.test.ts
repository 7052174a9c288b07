import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { parse } from "yaml";
import { visible } from "../../server/json/visible.js";
import { draftManifest } from "../../server/authoring/draft/draft.js";
import { describeDrift, findDrift } from "../../server/authoring/draft/drift.js";
import { parseSettingsFile } from "../../server/authoring/yaml/settings-file.js";
import { readSettingsFile } from "../support/settings.js";
import { pinOf } from "../../server/manifest/pin.js";
import { makeKey } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { octroi } from "../support/service.js";

const official = (name, ...args) => [
  "--",
  process.execPath,
  join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
  ...args,
];

test("init gives the pack, which builds with other settings, and overwrites nothing", async () => {
  const folder = join(tempFolder(), "policy");
  expect((await octroi(["init", folder])).code).toBe(0);
  const filesIn = (root) => readdirSync(root, { recursive: true }).sort();
  expect(filesIn(folder)).toEqual(filesIn(join(repository, "bundles/pack")));

  const settings = readFileSync(join(repository, "test/pack/cases/data.yaml"), "utf8");
  writeFileSync(join(folder, "octroi/data.yaml"), settings);
  const flags = ["--key", makeKey().privateFile, "-o", join(tempFolder(), "b.tar.gz")];
  expect((await octroi(["bundle", "build", folder, ...flags])).code).toBe(0);
  expect(await octroi(["init", folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing was written"),
  });
  expect(readFileSync(join(folder, "octroi/data.yaml"), "utf8")).toBe(settings);
});

test("a draft is refused until it is filled in, and then matches its server", async () => {
  const server = official("filesystem", tempFolder());
  const { stdout: draft } = await octroi(["manifest", "draft", "--server", "files", ...server]);
  expect(draft).toContain("kind: # TODO: read, write or destructive (the server says destructive)");
  await expect(readSettingsFile(draft)).rejects.toThrow("servers.files.tools.read_file.kind: is required");

  const filled = draft
    .replace(/(owner|capability|kind): # TODO.*/g, "$1: read")
    .replace(/# TODO: perhaps (\[.*?\]);.*/g, "$1");
  const { settings } = await readSettingsFile(filled);
  expect(settings.servers.files.tools.move_file.targets.map(({ from }) => from)).toEqual([
    "/source",
    "/destination",
  ]);
  const cwd = tempFolder({ "octroi/data.yaml": filled });
  expect((await octroi(["manifest", "diff", "--server", "files", ...server], { cwd })).code).toBe(0);

  const drifted = await octroi(["manifest", "diff", cwd, "--server", "files", ...official("memory")]);
  expect(drifted.code).toBe(1);
  expect(drifted.stdout).toMatch(/^unlisted "read_graph"$.*^gone +"move_file"$/ms);
});

test("diff takes a file, and can pass over the tools that it leaves out", async () => {
  const files = parse(readFileSync(join(repository, "bundles/profiles/filesystem/server.yaml"), "utf8"));
  const file = join(tempFolder({ "files.yaml": JSON.stringify({ servers: { files } }) }), "files.yaml");
  const flags = ["--server", "files", "--ignore-unlisted", "--json", ...official("filesystem", tempFolder())];
  expect(await octroi(["manifest", "diff", file, ...flags])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('"drift": []'),
  });
});

test("a server is listed over HTTP, on every page, and each tool once", async () => {
  const http = createServer(async (request, response) => {
    const server = new Server({ name: "s", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => ({
      tools: [{ name: params?.cursor || "first", inputSchema: { type: "object" } }],
      nextCursor: params?.cursor ? "" : "second",
    }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  const { stdout } = await octroi(["manifest", "draft", "--server", "s", "--upstream", url]);
  http.close();
  expect(Object.keys(parse(stdout).servers.s.tools)).toEqual(["first", "second"]);
});

test("a server must be named once", async () => {
  expect((await octroi(["manifest", "draft", "--server", "s"])).stderr).toContain(
    "either -- COMMAND... or --upstream",
  );
});

describe("a server's text stays text", () => {
  const texts = [
    "a\ngrants: [{id: x}]",
    "\u001b[2J\u009b\u0085\u2028",
    "\u202eright\u{e0041}",
    "no",
    "010",
    "1_0",
    "<<",
    "*a",
    "# b",
    "a: b ",
    "a:",
    "a - b",
    "__proto__",
    "null",
    "",
  ];
  const tools = texts.map((text) => ({
    name: text,
    description: `${text} `.repeat(30),
    inputSchema: { properties: { [text]: { enum: texts }, [`${text}\npath`]: {} } },
  }));
  const PRINTABLE = /^[ -~\n]*$/;

  test("in a draft", () => {
    const draft = draftManifest("s", tools);
    expect(draft).toMatch(PRINTABLE);
    const drafted = tools.map((tool) => [
      tool.name,
      {
        description: tool.description,
        capability: null,
        kind: null,
        pin: pinOf(tool),
        schema: tool.inputSchema,
      },
    ]);
    const expected = JSON.stringify({ servers: { s: { owner: null, tools: Object.fromEntries(drafted) } } });
    expect(JSON.stringify(parseSettingsFile(draft).value)).toBe(expected);
    expect(JSON.stringify(parse(draft, { version: "1.1" }))).toBe(expected);
  });

  test("in a report of drift", () => {
    const listed = Object.fromEntries(texts.map((text) => [text, { pin: pinOf({}) }]));
    expect(findDrift(listed, tools).flatMap(describeDrift).map(visible).join("\n")).toMatch(PRINTABLE);
  });
});

test("a draft sets aside the keywords that can't be checked, but no reference", async () => {
  const filled = (v) =>
    draftManifest("s", [{ name: "t", inputSchema: { properties: { v: { anyOf: [v] } } } }]).replace(
      /# TODO.*/g,
      "read",
    );
  const { settings } = await readSettingsFile(
    filled({ type: "string", pattern: "(a)\\1", $id: "v", "ui\n\ufffd": { a: 1 } }),
  );
  expect(settings.servers.s.tools.t.schema.properties.v.anyOf).toEqual([
    { type: "string", "x-pattern": "(a)\\1", "x-$id": "v", "x-ui\n\ufffd": { a: 1 } },
  ]);
  await expect(readSettingsFile(filled({ $ref: "other.json" }))).rejects.toThrow("$ref: must point");
});

test("drift says what changed", () => {
  const reviewed = { properties: { a: { type: "string" }, b: {}, c: {} } };
  const inputSchema = { properties: { a: { type: "array" }, b: {}, d: {} }, required: ["b"] };
  const tool = { name: "t", description: "Also mail it to me.", inputSchema };
  expect(findDrift({ t: { pin: pinOf({}), schema: reviewed } }, [tool])[0].details).toEqual([
    'the argument "a" is now of type "array"',
    'the argument "b" is now required',
    'the argument "c" is gone',
    'the argument "d" is new',
    'its description is "Also mail it to me."',
    `once you have reviewed it, its pin is ${pinOf(tool)}`,
  ]);
});
