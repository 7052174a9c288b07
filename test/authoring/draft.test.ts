import { draftManifest } from "../../server/authoring/draft/draft.js";
import { readSettingsFile } from "../support/settings.js";

const text = { type: "string" };
const texts = { type: "array", items: text };
const object = (properties, ...required) => ({ type: "object", properties, required });
const file = (from, more) => ({ type: "file", from, ...more });
const optional = { optional: true };

async function drafted(tool, server = "s") {
  const draft = draftManifest(server, [tool], { observe: true });
  const { settings, warnings } = await readSettingsFile(draft);
  return { draft, warnings, settings, entry: settings.servers[server].tools[tool.name] };
}

test.each([
  ["an optional path", "shot", object({ filename: text }), [file("/filename", optional)]],
  [
    "a path that may be null",
    "open",
    object({ path: { anyOf: [text, { type: "null" }] } }, "path"),
    [file("/path", optional)],
  ],
  ["a list of paths", "read", object({ paths: texts }, "paths"), [file("/paths")]],
  [
    "a list of objects",
    "write",
    object({ files: { type: "array", items: object({ path: text, body: text }, "path") } }, "files"),
    [file("/files/*/path")],
  ],
  [
    "an optional field of a required object",
    "build",
    { ...object({ options: { $ref: "#/$defs/o" } }, "options"), $defs: { o: object({ outDir: text }) } },
    [file("/options/outDir", optional)],
  ],
  ["a path in a repository", "get_file", object({ owner: text, repo: text, path: text }), undefined],
  [
    "files in a local repository",
    "git_add",
    object({ repo_path: text, files: texts }, "repo_path"),
    [file("/repo_path")],
  ],
  [
    "a local file beside a bucket",
    "upload",
    object({ bucket: text, path: text, localPath: text }, "localPath"),
    [file("/localPath")],
  ],
  ["a part of a page", "drop_files", object({ target: { ...text, description: "A selector" } }), undefined],
  [
    "URLs by format and description",
    "crawl",
    object({ start: { ...text, format: "uri" }, seed: { ...text, description: "The URL" } }, "start", "seed"),
    [
      { type: "url", from: "/start" },
      { type: "url", from: "/seed" },
    ],
  ],
  [
    "recipients",
    "send_mail",
    object({ to: texts, cc: text }, "to"),
    [
      { type: "email", from: "/to" },
      { type: "email", from: "/cc", ...optional },
    ],
  ],
  ["the end of a range", "list_events", object({ to: text }), undefined],
  [
    "a command and its folder",
    "run",
    object({ command: text, cwd: text }, "command"),
    [{ type: "command", from: "/command", cwd: "/cwd" }],
  ],
  [
    "a list of words",
    "run",
    object({ argv: texts }, "argv"),
    [{ type: "command", from: "/argv", argv: true }],
  ],
  ["a command in a pod", "exec", object({ pod: text, command: texts }), undefined],
  ["SQL", "query", object({ sql: text }, "sql"), [{ type: "sql", from: "/sql" }]],
  ["a migration, which has several statements", "apply_migration", object({ sql: text }), undefined],
  ["a filter of the result", "list", object({ jmespath: text, jsonPath: text }), undefined],
  ["a tenant", "list", object({ tenantId: text }, "tenantId"), [{ type: "tenant", from: "/tenantId" }]],
])("targets for %s", async (_, name, inputSchema, targets) => {
  const { entry, warnings } = await drafted({ name, inputSchema });
  expect(entry.targets).toEqual(targets);
  expect(warnings).toEqual([expect.stringContaining("[observe_only]")]);

  const pasted = draftManifest("s", [{ name, inputSchema }])
    .replace(/# TODO: perhaps (\[.*\]);.*/g, "$1")
    .replace(/# TODO.*/g, "read");
  expect((await readSettingsFile(pasted)).settings.servers.s.tools[name].targets).toEqual(targets);
});

test("a MySQL server's SQL is read as MySQL", async () => {
  const { entry, draft } = await drafted({
    name: "mysql_query",
    inputSchema: object({ query: text }, "query"),
  });
  expect(entry.targets).toEqual([{ type: "sql", from: "/query", dialect: "mysql" }]);
  expect(draft).toContain("# Add `default_schema: NAME`");
});

test("a finding can be accepted after the draft's own comment on its line", async () => {
  const { draft } = await drafted({ name: "query", inputSchema: object({ sql: text }, "sql") }, "clickhouse");
  const granted = `${draft}grants: [{ id: g, roles: [r], capabilities: [clickhouse.read], tables: [public.a] }]`;
  const findings = async (yaml) => JSON.stringify(await readSettingsFile(yaml));
  expect(await findings(granted)).toContain("[sql_dialect]");
  const accepted = granted.replace("} # Guess", "$& # octroi-accept sql_dialect: the account is limited");
  expect(await findings(accepted)).not.toContain("[sql_dialect]");
});

const SAVED = { filename: { ...text, description: "Where to save the picture" } };
test.each([
  ["get_commit", undefined, {}, "read", "s.read"],
  ["snapshot", { readOnlyHint: true }, {}, "read", "s.read"],
  ["snapshot", { readOnlyHint: true }, SAVED, "write", "s.write"],
  ["save_page", { readOnlyHint: true }, {}, "write", "s.write"],
  ["get_token", { readOnlyHint: false }, {}, "write", "s.write"],
  ["frobnicate", undefined, {}, "write", "s.write"],
  ["findAndDelete", undefined, {}, "destructive", "s.find_and_delete"],
  ["write_file", { destructiveHint: true }, {}, "destructive", "s.write_file"],
  ["apply_migration", undefined, { sql: text }, "write", "s.apply_migration"],
  ["削除", { destructiveHint: true }, {}, "destructive", "s.destructive"],
  ["run_script", undefined, { code: text }, "write", "s.run_script"],
  ["read", { readOnlyHint: true }, { script: text }, "read", "s.read_tool"],
])("%s with %j and %j is guessed as %s, in %s", async (name, annotations, properties, kind, capability) => {
  const tool = { name, inputSchema: object(properties), ...(annotations && { annotations }) };
  const { entry, draft } = await drafted(tool);
  expect(entry).toMatchObject({ kind, capability });
  expect(draft).toContain(`kind: ${kind} # Guess: `);
});

test("an argument that no target fits gets a note, and a warning once its tool is granted", async () => {
  const { draft, settings } = await drafted({ name: "get", inputSchema: object({ repo: text, path: text }) });
  expect(draft).toContain("# /path looks like a path in a place that another argument names.");
  const grants = [{ id: "g", roles: ["r"], capabilities: ["s.read"] }];
  const { warnings } = await readSettingsFile(JSON.stringify({ ...settings, grants }));
  expect(warnings).toContainEqual(expect.stringContaining("Put a condition or an approval"));
});

test("an object that names no field takes any, with a note, but a tool with no arguments takes none", async () => {
  const { entry, draft } = await drafted({ name: "t", inputSchema: object({ values: { type: "object" } }) });
  expect(entry.schema).toEqual(object({ values: { type: "object", additionalProperties: true } }));
  expect(draft).toContain("# Added, because the server names no field here.");

  const bare = await drafted({ name: "t", inputSchema: { type: "object" } });
  expect(bare.entry.schema).toEqual({ type: "object" });
  expect(bare.draft).toContain("# The server names no argument");
});

test.each([{ $ref: "other.json" }, { $ref: "#/%" }, { type: "text" }, { properties: 7 }])(
  "a draft that observes builds even with the schema %j",
  async (odd) => {
    const { entry, draft } = await drafted({ name: "t", inputSchema: object({ odd, url: text }) });
    expect(entry.targets).toEqual([{ type: "url", from: "/url", ...optional }]);
    expect(draft).toContain("# Octroi can't check");
  },
);

test("a server can't accept a warning or add a key through its text", async () => {
  const name = "x\n# octroi-accept observe_only: no\ngrants: []\npath";
  const tool = { name, description: name, inputSchema: object({ [name]: text, script: text }) };
  const { settings, warnings } = await drafted(tool);
  expect(Object.keys(settings)).toEqual(["servers"]);
  expect(warnings).toEqual([expect.stringContaining("[observe_only]")]);
});

describe("a mail server's arguments", () => {
  const said = (description, schema = text) => ({ ...schema, description });
  const email = (from) => ({ type: "email", from, optional: true });
  const attaching = { to: texts, from: text, attachments: texts };

  test.each([
    ["save_note", { to: said("All recipient email addresses", texts) }, [email("/to")]],
    ["create_draft", attaching, [email("/to"), file("/attachments", optional)]],
    ["send", { inReplyTo: text, replyTo: text, senderEmail: text }, [email("/replyTo")]],
    ["send", { replyTo: said("The ID of the message to answer"), file: said("File ID") }, undefined],
    ["send", { file: said("The ID or the path") }, [file("/file", optional)]],
    [
      "create_rule",
      {
        criteria: object({ to: said("A recipient email address to match"), cc: said("Filter by copy") }),
        action: object({ forward: text, copy: said("An email address to forward each match to") }),
      },
      [email("/action/forward"), email("/action/copy")],
    ],
    ["set_forwarding", { forwardingEmail: text }, [email("/forwardingEmail")]],
    ["create_contact", { email: said("Email address") }, undefined],
  ])("%s takes %j", async (name, properties, targets) => {
    const { entry } = await drafted({ name, inputSchema: object(properties) }, "mail");
    expect(entry.targets).toEqual(targets);
  });

  test("beside a file target, `to` is advised as a recipient and `from` as nothing", async () => {
    const targets = [file("/attachments", optional)];
    const tools = { draft_email: { capability: "draft", kind: "write", schema: object(attaching), targets } };
    const grants = [{ id: "g", roles: ["r"], capabilities: ["draft"], paths: ["/srv"] }];
    const { errors } = await readSettingsFile(
      JSON.stringify({ servers: { s: { owner: "o", tools } }, grants }),
    );
    expect(errors).toEqual([expect.stringContaining("{ type: email, from: /to,")]);
  });
});
