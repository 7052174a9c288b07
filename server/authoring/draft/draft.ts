// A server's tool list as settings. Nothing that the server says is trusted. In a plain draft the guesses are comments,
// and the fields that grant anything are empty, so that it can't be built as it is. One that observes has them filled in.
import { Document, isMap, isScalar, type Pair, Scalar, visit, type YAMLMap, type YAMLSeq } from "yaml";
import type { JsonObject } from "../../json/value.js";
import { createSchemaCompiler } from "../../manifest/arguments/validator.js";
import { canName } from "../../targets/registry.js";
import { type DraftedServer, type Guess, guessEntry } from "./guess.js";
import { type DraftedSchema, draftSchema } from "./schema.js";
import { pinOf } from "../../manifest/pin.js";
import type { DocumentPlace } from "../../manifest/problem.js";

/** Text that needs no quotes in any version of YAML, unless it is one of the old booleans. */
const SIMPLE_TEXT = /^(?:[A-Za-z$][\w $./:-]*|\/[\w/*.-]*)$/;
const REPLACED = "Octroi can't check the server's schema, so this one takes anything. Write your own.";
const HEADINGS = {
  plain: " A draft. Fill in each TODO, read each description, and delete the tools that no agent needs.",
  observe:
    " A draft under which calls need no grant. Before you enforce it, check each guess, read each\n description, and delete the tools that no agent needs.",
};

interface DraftedTool {
  name: string;
  entry: JsonObject;
  guess: Guess;
  notes: DraftedSchema["notes"];
}

export function draftManifest(name: string, tools: JsonObject[], { observe = false } = {}): string {
  const server = { name, listing: JSON.stringify([name, tools]) };
  const compile = createSchemaCompiler();
  const drafted = tools.map((tool) => draftTool(tool, server, compile, observe));
  const body = {
    owner: "unassigned",
    ...(observe && { mode: "observe" }),
    tools: new Map(drafted.map((tool) => [tool.name, tool.entry])),
  };
  const document = new Document(
    { servers: new Map([[name, body]]) },
    { compat: "yaml-1.1", aliasDuplicateObjects: false },
  );
  document.commentBefore = observe ? HEADINGS.observe : HEADINGS.plain;
  const top = document.getIn(["servers", name]) as YAMLMap;
  (observe ? markGuess : markTodo)(top, "owner", "the team that answers for these tools");
  for (const note of serverNotes(drafted)) addNote(top, ["tools"], note);
  for (const { name: tool, guess, notes } of drafted) {
    const entry = top.getIn(["tools", tool]) as YAMLMap;
    for (const { place, note } of notes) addNote(entry, place, note);
    (observe ? markGuesses : markTodos)(entry, guess);
  }
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !SIMPLE_TEXT.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return revealHidden(document.toString({ lineWidth: 110 }));
}

function draftTool(
  tool: JsonObject,
  server: DraftedServer,
  compile: ReturnType<typeof createSchemaCompiler>,
  observe: boolean,
): DraftedTool {
  const { schema, standIn, notes } = draftSchema(tool.inputSchema, compile);
  const guess = guessEntry(tool, standIn ?? schema, server);
  const { capability, kind, targets } = guess;
  const isReplaced = observe && standIn;
  const entry = {
    ...(typeof tool.description === "string" && { description: tool.description }),
    capability,
    kind,
    ...(targets.length > 0 && { targets }),
    pin: pinOf(tool),
    schema: isReplaced ? standIn : schema,
  };
  const schemaNotes = isReplaced ? [{ place: [], note: REPLACED }] : notes;
  return {
    name: tool.name as string,
    entry,
    guess,
    notes: [
      ...guess.notes.map((note) => ({ place: [targets.length > 0 ? "targets" : "capability"], note })),
      ...schemaNotes.map(({ place, note }) => ({ place: ["schema", ...place], note })),
    ],
  };
}

function serverNotes(tools: DraftedTool[]): string[] {
  const targets = tools.flatMap(({ guess }) => guess.targets);
  return [
    targets.some(({ type }) => canName(type as string, "file")) &&
      "Relative paths are denied until you add `root: FOLDER`, the folder that the server resolves them against.",
    targets.some(({ dialect }) => dialect === "mysql") &&
      "Add `default_schema: NAME`, the database that the server connects to.",
  ].filter((note) => note !== false);
}

function markTodos(entry: YAMLMap, { why, targets }: Guess): void {
  markTodo(entry, "capability", "what grants will call it, such as files.read");
  markTodo(entry, "kind", `read, write or destructive (${why})`);
  const members = (target: JsonObject) =>
    Object.entries(target).map(([key, value]) => `${key}: ${value as string}`);
  const inline = targets.map((target) => `{ ${members(target).join(", ")} }`).join(", ");
  if (targets.length > 0) markTodo(entry, "targets", `perhaps [${inline}]; or [] for none`);
}

function markGuesses(entry: YAMLMap, { why }: Guess): void {
  markGuess(entry, "capability", "what grants will call it");
  markGuess(entry, "kind", why);
  for (const target of (entry.get("targets") as YAMLSeq<YAMLMap> | undefined)?.items ?? [])
    Object.assign(target, { flow: true, comment: " Guess" });
}

function markTodo(map: YAMLMap, key: string, note: string): void {
  pairOf(map, key)!.value = Object.assign(new Scalar(null), { source: "", comment: ` TODO: ${note}` });
}

function markGuess(map: YAMLMap, key: string, note: string): void {
  map.get(key, true)!.comment = ` Guess: ${note}`;
}

function addNote(map: YAMLMap, place: DocumentPlace, note: string): void {
  const holder: unknown = place.length > 1 ? map.getIn(place.slice(0, -1)) : map;
  const key = isMap(holder) ? pairOf(holder, place.at(-1))?.key : undefined;
  if (isScalar(key)) key.commentBefore = key.commentBefore ? `${key.commentBefore}\n ${note}` : ` ${note}`;
}

function pairOf(map: YAMLMap, key: unknown): Pair | undefined {
  return map.items.find((pair) => (pair.key as Scalar).value === key);
}

/** Escapes what a terminal would obey or a reviewer would not see. All such text is in double quotes by now. */
function revealHidden(yaml: string): string {
  return yaml.replace(/[^\P{C}\n]|[\p{Zl}\p{Zp}\ufffd\p{Default_Ignorable_Code_Point}]/gu, (character) => {
    const hex = character.codePointAt(0)!.toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}
