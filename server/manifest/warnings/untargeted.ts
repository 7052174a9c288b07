// A grant limits only the arguments that are targets. Any other that names something reaches whatever it likes.
import { formatPointer } from "../../json/pointer.js";
import type { Listing } from "../listing.js";
import type { Problem } from "../problem.js";
import { appliesTo, type Context, hasTarget } from "./context.js";
import { isUnconditional } from "./rules.js";
import { type TextArgument, textArguments } from "./schemas.js";

interface Kind {
  what: string;
  /** The type of target that fits, if there is one. */
  type?: string;
  /** Names that say enough alone, in lower case with `_` between words. */
  names: RegExp;
  formats?: string[];
  /** How the argument's own description may start. */
  described?: RegExp;
  /** Names that count only in a tool whose name, capability or description matches. */
  inTool?: [names: RegExp, tool: RegExp];
}

const KINDS: Kind[] = [
  {
    what: "a URL",
    type: "url",
    names: /(?:url|uri|href|endpoint|webhook)s?$|^(?:link|site|website)s?$/,
    formats: ["uri", "url", "iri", "uri-reference"],
    described: /^(?:\w+ ){0,2}(?:url|uri)s?\b/i,
  },
  {
    what: "a host",
    names: /(?:^|_)(?:host|host_?name|ip_address|proxy)s?$/,
    formats: ["hostname", "ipv4", "ipv6"],
  },
  {
    what: "a path",
    type: "file",
    names:
      /(?<!x|json_?|field_|key_)paths?$|file_?names?$|(?:^|_)(?:file|folder|director(?:y|ie)|(?:work|out)?dir|cwd|outfile)s?$/,
    described: /^(?:\w+ ){0,3}path (?:to|of|where)\b/i,
    inTool: [
      /^(?:source|src|destination|dest|dst|target|from|to|output|out|location)s?$/,
      /\b(?:files?|folder|directory|fs)\b/,
    ],
  },
  {
    what: "a mail address",
    type: "email",
    names: /(?:^|_)(?:cc|bcc|recipient|reply_to|attendee)s?$|^to_(?:e?mail|address)/,
    inTool: [/^to$|(?:e?mail|address(?:es)?)s?$/, /\b(?:send|forward|reply|invite|share)\b/],
  },
  {
    what: "SQL",
    type: "sql",
    names: /(?:^|_)sql(?:_\w+)?$/,
    described: /^(?:\w+ ){0,2}sql\b/i,
    inTool: [/^(?:query|queries|statements?)$/, /sql|\b(?:db|postgres|mariadb)\b/],
  },
  {
    what: "a command",
    type: "command",
    names: /(?:^|_)(?:command|cmd|command_line|cmdline|argv|shell)s?$/,
    inTool: [/^(?:args|arguments|flags|program|executable)$/, /\b(?:run|exec|execute|shell|command|spawn)\b/],
  },
  {
    what: "code",
    names: /^(?:(?:source|python|js|javascript)_)?code$|(?:^|_)(?:script|javascript|eval)s?$/,
    inTool: [/^(?:function|expression|source|program)$/, /\b(?:eval|evaluate|exec|execute|run)\b/],
  },
];

export function* checkUntargeted(context: Context): Generator<Problem> {
  for (const tool of context.tools) {
    const seen = new Set<string>();
    for (const argument of textArguments(tool.schema)) {
      const kind = KINDS.find((it) => looksLike(it, argument, tool));
      // A target or a condition on a list applies to each element.
      const pointer = formatPointer(argument.path).replace(/\/\*$/, "");
      if (!kind || seen.has(pointer) || isLimited(pointer, tool, context)) continue;
      seen.add(pointer);
      const optional = isRequired(argument, tool) ? "" : ", optional: true";
      const target =
        kind.type && `Add the target { type: ${kind.type}, from: ${pointer}${optional} }, or put`;
      yield {
        code: "untargeted_argument",
        place: [...tool.place, "schema", ...argument.place],
        message: `${pointer} looks like ${kind.what}, and no target or condition limits it`,
        cure: `${target ?? "Put"} a condition or an approval on each grant of ${tool.entry.capability}`,
      };
    }
  }
}

function looksLike(kind: Kind, { path, schemas }: TextArgument, tool: Listing): boolean {
  const name = wordsOf(path.findLast((key) => key !== "*") ?? "").replaceAll(" ", "_");
  const { capability, description = "" } = tool.entry;
  const about = wordsOf(
    `${tool.name} ${capability} ${description.slice(0, 100)} ${hasTarget(tool, ["file"]) ? "file" : ""}`,
  );
  return (
    kind.names.test(name) ||
    Boolean(kind.inTool?.[0].test(name) && kind.inTool[1].test(about)) ||
    schemas.some(
      ({ format, description: own }) =>
        kind.formats?.includes(format as string) || (typeof own === "string" && kind.described?.test(own)),
    )
  );
}

function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[\W_]+/g, " ")
    .trim();
}

function isRequired({ path }: TextArgument, { schema }: Listing): boolean {
  return Array.isArray(schema.required) && schema.required.includes(path[0]!);
}

function isLimited(pointer: string, tool: Listing, { grants, grantsFor, denies }: Context): boolean {
  const names = (pointers: unknown[]) => pointers.includes(pointer) || pointers.includes(`${pointer}/*`);
  if (names(tool.entry.targets.flatMap((target) => [target.from, "cwd" in target && target.cwd])))
    return true;
  const forEveryone = denies.filter(({ rule }) => !(rule.roles ?? rule.subjects) && appliesTo(rule, tool));
  if (forEveryone.some(({ rule }) => isUnconditional(rule) || names(Object.keys(rule.when ?? {}))))
    return true;
  // Where there are grants, a tool that has none can't be called at all.
  const own = grantsFor.get(tool.entry.capability) ?? [];
  return grants.length > 0 && own.every(({ rule }) => rule.approval ?? names(Object.keys(rule.when ?? {})));
}
