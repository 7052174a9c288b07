// Guesses a tool's kind, capability and targets from its listing. No text of the server's gets into a note, except
// pointers of plain characters.
import type { Kind } from "../../call.js";
import { formatPointer, valueAt } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import { WORKING_FOLDER } from "../../targets/command/advice.js";
import { adviceFor } from "../../targets/registry.js";
import { type ReachingArgument, reachingArguments, wordsOf } from "../warnings/reaching.js";
import { isRequired, textArguments } from "../warnings/schemas.js";

export interface Guess {
  kind: Kind;
  /** What the kind goes by. */
  why: string;
  capability: string;
  targets: JsonObject[];
  /** What a reviewer should know about the targets. */
  notes: string[];
}

export interface DraftedServer {
  name: string;
  /** Its name and its tools, as text. */
  listing: string;
}

const VERBS = {
  destructive: "delete destroy drop kill purge remove rm terminate truncate uninstall wipe",
  write: `add append apply commit copy create download edit exec execute export insert install merge move patch post
    push put rename run save send set start stop update upload write`,
  read: "browse count describe diff explain fetch find get inspect list log logs query read search show status view",
};
const SAVES = /\b(?:save[ds]?|write|written|output|out|download|export)\b/;
const PLAIN_POINTER = /^[\w/*.-]+$/;
/** Only some words of a command line, which a command target would take for the whole. */
const PART_OF_COMMAND = /^(?:args|arguments|flags|shell|sub_command)$/;

export function guessEntry(tool: JsonObject, schema: JsonObject, server: DraftedServer): Guess {
  const name = tool.name as string;
  const description = typeof tool.description === "string" ? tool.description : "";
  const found = reachingArguments(schema, `${name} ${server.name} ${description.slice(0, 100)}`).filter(
    ({ pointer }) => PLAIN_POINTER.test(pointer) && pointer.split("*").length <= 4,
  );
  const loose = found.filter((it) => !it.type || (it.type === "command" && PART_OF_COMMAND.test(it.name)));
  const targeted = found.filter((it) => !loose.includes(it));
  const { kind, why } = guessKind(tool, found);
  // Grants go by capability, so a grant for one tool should never admit another that does more.
  const standsAlone =
    kind === "destructive" || found.some(({ what }) => /^(?:code|a command|a migration)/.test(what));
  const own = `${wordsOf(name).replaceAll(" ", "_")}${Object.hasOwn(VERBS, wordsOf(name)) ? "_tool" : ""}`;
  return {
    kind,
    why,
    capability: `${server.name}.${(standsAlone && own) || kind}`,
    targets: [...targetsOf(targeted, server), ...tenantTargets(schema)],
    notes: [
      ...loose.map(
        ({ pointer, what }) => `${pointer} looks like ${what}. Limit it with a condition or an approval.`,
      ),
      ...targeted
        .filter(({ type, optional }) => type === "file" && optional && kind === "read")
        .map(
          ({ pointer }) =>
            `If the tool picks a folder when ${pointer} is left out, give that as the target's default.`,
        ),
    ],
  };
}

/** A server's hint counts, unless the tool's name or arguments suggest that it does more. */
function guessKind(tool: JsonObject, found: ReachingArgument[]): Pick<Guess, "kind" | "why"> {
  const hint = (name: string) => valueAt(tool.annotations, [name]);
  const named = kindByName(tool.name as string);
  const saysRead = hint("readOnlyHint") === true;
  if (!saysRead && hint("destructiveHint") === true)
    return { kind: "destructive", why: "the server says destructive" };
  if (named && named !== "read") return { kind: named, why: `its name suggests ${named}` };
  if (found.some(savesFile)) return { kind: "write", why: "it can save a file" };
  if (saysRead) return { kind: "read", why: "the server says read" };
  if (hint("readOnlyHint") === false || hint("destructiveHint") === false)
    return { kind: "write", why: "the server says write" };
  if (named) return { kind: "read", why: "its name suggests read" };
  return { kind: "write", why: "the server gives no hint" };
}

/** The first verb counts, so that `get_commit` reads. `find_and_delete` has two. */
function kindByName(name: string): Kind | undefined {
  const kinds = Object.keys(VERBS) as Kind[];
  const kindOf = (word: string) => kinds.find((kind) => VERBS[kind].split(/\s+/).includes(word));
  const verbs = wordsOf(name)
    .split(/ (?:and|or) /)
    .map((part) => part.split(" ").map(kindOf).find(Boolean));
  return kinds.find((kind) => verbs.includes(kind));
}

function savesFile({ type, name, descriptions }: ReachingArgument): boolean {
  return type === "file" && [name, ...descriptions].some((text) => SAVES.test(wordsOf(text)));
}

function targetsOf(found: ReachingArgument[], { listing }: DraftedServer): JsonObject[] {
  const folder = found.some(({ type }) => type === "command")
    ? found.find(({ name, path }) => WORKING_FOLDER.test(name) && !path.includes("*"))
    : undefined;
  return found
    .filter((it) => it !== folder)
    .map(({ type, pointer, path, name, optional }) => ({
      type: type!,
      from: pointer,
      ...(optional && { optional }),
      ...adviceFor(type!)!.draftOptions?.(
        { name, isList: path.at(-1) === "*" },
        { listing, cwd: folder?.pointer },
      ),
    }));
}

function tenantTargets(schema: JsonObject): JsonObject[] {
  const paths = [...textArguments(schema)].map(({ path }) => path);
  const path = paths.find(([name, ...below]) => below.length === 0 && /^tenant(?:_?id)?$/i.test(name!));
  if (!path) return [];
  return [
    { type: "tenant", from: formatPointer(path), ...(!isRequired(schema, path) && { optional: true }) },
  ];
}
