// Finds the arguments that seem to reach something, such as a file or a host, by their names and descriptions.
import { formatPointer } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import type { ArgumentLooks } from "../../targets/advice.js";
import { TARGET_TYPES } from "../../targets/registry.js";
import { argumentNames, isRequired, type TextArgument, textArguments } from "./schemas.js";

export interface ReachingArgument extends TextArgument {
  /** Of a list of texts, the list itself: a target or a condition on it applies to each element. */
  pointer: string;
  /** In lower case, with `_` between words. */
  name: string;
  /** What it looks like, such as "a path". */
  what: string;
  /** The type of target that fits, if there is one. */
  type?: string;
  optional: boolean;
}

/** What the types of target look like, and what an argument may reach although no type fits it. */
const LOOKS: (ArgumentLooks & { type?: string })[] = [
  ...[...TARGET_TYPES].flatMap(([type, { advice }]) => (advice ? { ...advice.looks, type } : [])),
  {
    what: "a host",
    rank: 2,
    names: /(?:^|_)(?:host|host_?name|ip_address|proxy)s?$/,
    formats: ["hostname", "ipv4", "ipv6"],
  },
  {
    what: "code",
    names: /^(?:(?:source|python|js|javascript)_)?code$|(?:^|_)(?:script|javascript|eval)s?$/,
    inTool: [/^(?:function|expression|source|program)$/, /\b(?:eval|evaluate|exec|execute|run)\b/],
  },
];
LOOKS.sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0));

/** Names that speak of this machine's disk, even in a tool for a repository or a bucket. */
const LOCAL = /^(?:local|output|out|save|download|values)_/;

/** A browser tool's `target` is part of a page, even if the tool also takes files. */
const ON_PAGE = /\b(?:element|selector)\b/i;

/** An id names no place, even if its argument is called `file` or `recipient`. */
const AN_ID = /^(?!.*\b(?:or|path|url|address)\b)(?:the |an? )?(?:\w+[ -])?ids?\b/is;

/** A migration has several statements, and an SQL target takes exactly one. */
const MIGRATES = /^\S*migrat/i;

/** `about` is the tool's name, then what else is known of it, such as the start of its description. */
export function reachingArguments(schema: JsonObject, about: string): ReachingArgument[] {
  const tool = wordsOf(about);
  const names = (argumentNames([{ ...schema, additionalProperties: false }]) ?? []).map(nameOf);
  const found = new Map<string, ReachingArgument>();
  for (const argument of textArguments(schema)) {
    const pointer = formatPointer(argument.path).replace(/\/\*$/, "");
    const name = nameOf(argument.path.findLast((key) => key !== "*") ?? "");
    const kind = likelyKind(name, argument, tool);
    if (!kind || found.has(pointer)) continue;
    const isElsewhere = !LOCAL.test(name) && names.some((it) => it !== name && kind.elsewhere?.test(it));
    found.set(pointer, {
      ...argument,
      pointer,
      name,
      what: isElsewhere ? `${kind.what} in a place that another argument names` : kind.what,
      type: isElsewhere ? undefined : kind.type,
      ...(kind.type === "sql" && MIGRATES.test(about) && { what: "a migration", type: undefined }),
      optional: !isRequired(schema, argument.path),
    });
  }
  const all = [...found.values()];
  // Beside recipients, `from` is the sender, even if the tool also takes files.
  const isMail = all.some(({ type }) => type === "email");
  return all.filter(({ name, type }) => !(isMail && name === "from" && type === "file"));
}

/** What an argument says of itself counts before what its tool suggests. */
function likelyKind(
  name: string,
  { schemas, descriptions }: TextArgument,
  tool: string,
): (typeof LOOKS)[number] | undefined {
  const says = (pattern: RegExp | undefined) => descriptions.some((it) => pattern?.test(it));
  const kinds = says(AN_ID) ? [] : LOOKS.filter(({ notDescribed }) => !says(notDescribed));
  const hasFormat = ({ formats }: ArgumentLooks) =>
    schemas.some(({ format }) => formats?.includes(format as string));
  return (
    kinds.find((kind) => kind.names.test(name) || hasFormat(kind) || says(kind.described)) ??
    kinds.find(({ inTool }) => inTool?.[0].test(name) && inTool[1].test(tool) && !says(ON_PAGE))
  );
}

export function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[\W_]+/g, " ")
    .trim();
}

export function nameOf(key: string): string {
  return wordsOf(key).replaceAll(" ", "_");
}
