// A call as a person reads it before they approve it: what it reaches, its edits as diffs, and its command.
// The console and the command line both draw it, so it uses nothing of Node's.
import { diffLines } from "diff/lib/diff/line.js";

type Members = Record<string, unknown>;

export interface ProposedCall {
  action: { name: string; kind?: string; arguments?: Members };
  environment?: { server?: string; properties?: Members };
  targets?: readonly unknown[];
}

export interface Proposal {
  /** Names, under headings such as "Runs" and "Writes". */
  reach: Record<string, string[]>;
  /** Why the call may reach more than that. */
  doubts: string[];
  edits: Edit[];
  command?: string;
  /** Every argument that the edits and the command don't show. */
  rest: Members;
}

export interface Edit {
  file: string;
  /** What it does to the file, in words. */
  mode: string;
  runs: Run[];
}

/** Neighbouring lines, each with its line end, that are added, removed or kept. `far` ones are kept, and far from any change. */
export interface Run {
  sign: "+" | "-" | " ";
  lines: string[];
  far?: boolean;
}

type Target = Partial<
  Record<"type" | "from" | "access" | "path" | "glob" | "program" | "described" | "fault", string> &
    Record<"host" | "address" | "sensitivity", string> &
    Record<"tables" | "written" | "subcommand", string[]> &
    Record<"recursive" | "wrapper", boolean>
>;

const CONTEXT_LINES = 3;
/** Comparing costs the square of this. A larger change is shown as all of the old text, then all of the new. */
const MAX_CHANGED_LINES = 500;
const HEADINGS = ["Runs", "Removes", "Writes", "Reads", "Hosts", "Recipients"];
const SENSITIVE: unknown[] = ["confidential", "critical"];
const ACCESS: Record<string, string> = { read: "Reads", remove: "Removes" };
/** The agents' tools whose `changes` are new text alone. The others' are pairs of old and new text, or one patch. */
const INSERTING: unknown[] = ["NotebookEdit", "edit_notebook_file", "insert_edit_into_file"];

export function proposalOf(call: ProposedCall): Proposal {
  const targets = (call.targets ?? []) as Target[];
  const args = call.action.arguments ?? {};
  const name = targets.find(({ type }) => type === "command")?.from?.slice(1);
  const command = name && typeof args[name] === "string" ? args[name] : undefined;
  const [edits = [], shown = []] = command === undefined ? editsOf(call) : [[], [name]];
  const rest = Object.fromEntries(Object.entries(args).filter(([key]) => !shown.includes(key)));
  const reach = reachOf(targets, edits, call.action.kind);
  return { reach, doubts: doubtsOf(targets), edits, command, rest };
}

/** A file that an edit names is left out, unless there is more to say of it. */
function reachOf(targets: Target[], edits: Edit[], kind = "write"): Proposal["reach"] {
  const reach = new Map(HEADINGS.map((heading) => [heading, new Set<string>()]));
  const edited = new Set(edits.map(({ file }) => file));
  const add = (heading: string, name?: string) => name && !edited.has(name) && reach.get(heading)!.add(name);
  for (const { type, program, subcommand = [], path, glob, access = kind, ...target } of targets) {
    const level = SENSITIVE.includes(target.sensitivity) ? ` (${target.sensitivity})` : "";
    const below = target.recursive ? " and all below it" : "";
    add("Runs", program && [program, ...subcommand].join(" "));
    add(ACCESS[access] ?? "Writes", path && (glob ?? path) + below + level);
    add(type === "email" ? "Recipients" : "Hosts", type === "email" ? target.address : target.host);
    for (const table of target.tables ?? [])
      add(access === "other" || target.written?.includes(table) ? "Writes" : "Reads", table);
  }
  const named = [...reach].filter(([, names]) => names.size > 0);
  return Object.fromEntries(named.map(([heading, names]) => [heading, [...names]]));
}

function doubtsOf(targets: Target[]): string[] {
  const doubts = targets.map(({ type, program = "", described, wrapper, fault }) => {
    if (type !== "command") return [];
    if (fault) return `${fault}.`;
    return (described ?? wrapper) ? [] : `What ${program} reaches can't be told from its words.`;
  });
  return [...new Set(doubts.flat())];
}

/** The edits of the coding agents' hook and of MCP's filesystem server, with the arguments that they show in whole. */
function editsOf({ action, environment }: ProposedCall): [Edit[], string[]] | [] {
  const { path, paths, content, changes, edits, options = {} } = action.arguments ?? {};
  const name = /^(?:write|edit)$/.test(action.name) && environment?.server !== "agent" ? "" : action.name;
  if (/^write(?:_file)?$/.test(name) && typeof path === "string" && typeof content === "string")
    return [[added(path, "Writes the whole file, over any that is there", content)], ["path", "content"]];
  if (name === "edit_file" && typeof path === "string" && Array.isArray(edits) && edits.length > 0) {
    const pairs = edits.map((edit: Members | null) => [edit?.oldText, edit?.newText]);
    const isPlain = pairs.every(
      (pair, at) => areTexts(pair) && Object.keys(edits[at] as object).length === 2,
    );
    return isPlain ? [(pairs as string[][]).map((pair) => replaced(path, pair, {})), ["path", "edits"]] : [];
  }
  if (name !== "edit" || !areTexts(paths) || !areTexts(changes)) return [];
  const found = hookEdits(environment?.properties?.tool, paths, changes, (options ?? {}) as Members);
  return [found, found.every(({ file }) => file === paths.join(", ")) ? ["paths", "changes"] : ["changes"]];
}

function hookEdits(tool: unknown, paths: string[], changes: string[], options: Members): Edit[] {
  const file = paths.join(", ");
  if (changes.length === 0)
    return [{ file, mode: `Uses the agent's tool ${JSON.stringify(tool)}`, runs: [] }];
  if (INSERTING.includes(tool)) {
    const action = options.edit_mode ?? options.editType;
    const mode =
      typeof action === "string" ? `A cell: ${action}` : "Puts in new text; what it replaces is not sent";
    return [added(file, mode, changes.join("\n"))];
  }
  if (changes.length === 1) {
    const signOf = (line: string) => (line[0] === "+" || line[0] === "-" ? line[0] : " ");
    const runs = linesOf(changes[0]!).map((line): Run => ({
      sign: signOf(line),
      lines: [/^[-+ ]/.test(line) ? line.slice(1) : line],
    }));
    return [{ file, mode: "Applies a patch", runs }];
  }
  // The model may add such a list to any tool's call, where it would change nothing.
  const each =
    tool === "MultiEdit" ? options.edits : tool === "multi_replace_string_in_file" && options.replacements;
  return Array.from({ length: Math.ceil(changes.length / 2) }, (_, at) => {
    const own = { ...options, ...((Array.isArray(each) ? each[at] : {}) as Members) };
    const [target, pair] = [paths.length > 1 ? own.filePath : file, changes.slice(2 * at, 2 * at + 2)];
    const mode = "If the old text is not found, a model edits the file by this instruction";
    return pair.length === 2
      ? replaced(typeof target === "string" ? target : file, pair, own)
      : { file, mode, runs: [{ sign: " ", lines: linesOf(pair[0]!) }] };
  });
}

function replaced(file: string, [before = "", after = ""]: string[], options: Members): Edit {
  if (before === "") return added(file, "Adds text in place of none, which may create the file", after);
  const isAll = options.replace_all || options.allow_multiple || (options.expected_replacements ?? 1) !== 1;
  const parts = diffLines(before, after, { maxEditLength: MAX_CHANGED_LINES }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const runs = parts.flatMap(({ value, added, removed }, at): Run[] => {
    const lines = linesOf(value);
    if (added || removed) return [{ sign: added ? "+" : "-", lines }];
    const from = at > 0 ? CONTEXT_LINES : 0;
    const to = lines.length - (at < parts.length - 1 ? CONTEXT_LINES : 0);
    if (to - from <= CONTEXT_LINES) return [{ sign: " ", lines }];
    const thirds = [lines.slice(0, from), lines.slice(from, to), lines.slice(to)];
    return thirds.map((part, index) => ({ sign: " ", lines: part, far: index === 1 }));
  });
  return { file, mode: isAll ? "Replaces every occurrence" : "Replaces one occurrence", runs };
}

function added(file: string, mode: string, text: string): Edit {
  return { file, mode, runs: [{ sign: "+", lines: linesOf(text) }] };
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function areTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
