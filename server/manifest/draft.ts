// A server's tool list as settings for a person to finish. Nothing that the server says is trusted: its hints
// become comments, and the fields that grant anything are left empty, so that the draft can't be built as it is.
import { Document, Scalar, visit, type YAMLMap } from "yaml";
import { formatPointer, valueAt } from "../json/pointer.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import { TARGET_TYPES } from "../targets/registry.js";
import { createSchemaCompiler } from "./arguments/validator.js";
import { pinOf } from "./pin.js";
import type { Place } from "./problem.js";

/** Text that needs no quotes in any version of YAML, unless it is one of the old booleans. */
const SIMPLE_TEXT = /^[A-Za-z$][\w $./:-]*$/;

export function draftManifest(server: string, tools: JsonObject[]): string {
  const entries = new Map(tools.map((tool) => [tool.name, draftEntry(tool)]));
  const document = new Document(
    { servers: new Map([[server, { owner: null, tools: entries }]]) },
    { compat: "yaml-1.1", aliasDuplicateObjects: false },
  );
  const mark = (map: YAMLMap, key: string, note: string) => {
    map.set(key, Object.assign(new Scalar(null), { source: "", comment: ` TODO: ${note}` }));
  };
  document.commentBefore =
    " A draft. Fill in each TODO, read each description, and delete the tools that no agent needs.";
  mark(document.getIn(["servers", server]) as YAMLMap, "owner", "the team that answers for these tools");
  const compile = createSchemaCompiler();
  for (const tool of tools) {
    const entry = document.getIn(["servers", server, "tools", tool.name]) as YAMLMap;
    mark(entry, "capability", "what grants will call it, such as files.read");
    mark(entry, "kind", `read, write or destructive (${hintOf(tool)})`);
    const likely = likelyTargets(tool);
    if (likely.length > 0) mark(entry, "targets", `perhaps [${likely.join(", ")}]; or [] for none`);
    const outcome = compile(isJsonObject(tool.inputSchema) ? tool.inputSchema : {});
    for (const { place, dispensable } of Array.isArray(outcome) ? outcome : []) {
      if (dispensable) setAside(entry, ["schema", ...place]);
    }
  }
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !SIMPLE_TEXT.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return revealHidden(document.toString({ lineWidth: 110 }));
}

/** Turns a keyword into a note, where the reviewer still sees it. */
function setAside(entry: YAMLMap, place: Place): void {
  const { items } = entry.getIn(place.slice(0, -1)) as YAMLMap<Scalar<string>>;
  const { key } = items.find((pair) => pair.key.value === place.at(-1))!;
  key.value = `x-${key.value}`;
  key.commentBefore = " Octroi can't check this keyword, so x- makes it a note.";
}

/** Escapes what a terminal would obey or a reviewer would not see. All such text is in double quotes by now. */
function revealHidden(yaml: string): string {
  return yaml.replace(/[^\P{C}\n]|[\p{Zl}\p{Zp}\ufffd\p{Default_Ignorable_Code_Point}]/gu, (character) => {
    const hex = character.codePointAt(0)!.toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

function draftEntry(tool: JsonObject): JsonObject {
  return {
    ...(typeof tool.description === "string" && { description: tool.description }),
    capability: null,
    kind: null,
    pin: pinOf(tool),
    schema: tool.inputSchema ?? {},
  };
}

function hintOf({ annotations }: JsonObject): string {
  const hint = (name: string) => valueAt(annotations, [name]);
  if (hint("readOnlyHint") === true) return "the server says read";
  if (hint("destructiveHint") === false) return "the server says write";
  return hint("destructiveHint") === true ? "the server says destructive" : "the server gives no hint";
}

/** Only names of word characters match, so none can end the comment that it goes in. */
function likelyTargets({ inputSchema }: JsonObject): string[] {
  const properties = valueAt(inputSchema, ["properties"]);
  return Object.keys(isJsonObject(properties) ? properties : {}).flatMap((name) => {
    const [type] = Object.entries(TARGET_TYPES).find(([, { likelyName }]) => likelyName.test(name)) ?? [];
    return type ? `{ type: ${type}, from: ${formatPointer([name])} }` : [];
  });
}
