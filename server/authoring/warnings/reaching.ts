// Finds the arguments that seem to reach something, such as a file or a host, by their names and descriptions.
import { formatPointer } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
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

interface ArgumentKind {
  what: string;
  type?: string;
  /** Names that say enough alone, in lower case with `_` between words. */
  names: RegExp;
  formats?: string[];
  /** How the argument's own description may start. */
  described?: RegExp;
  /** Names that count only in a tool whose name, capability or description matches. */
  inTool?: [names: RegExp, tool: RegExp];
  /** Beside an argument with such a name, it is about that place and not this machine, so no target fits. */
  elsewhere?: RegExp;
}

const KINDS: ArgumentKind[] = [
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
      /(?<!x|json_?|field_|key_)paths?$|file_?names?$|(?:^|_)(?:file|folder|director(?:y|ie)|(?:work|out)?dir|cwd|outfile)s?$|^attachments?$/,
    described: /^(?:\w+ ){0,3}path (?:to|of|where)\b/i,
    inTool: [
      /^(?:source|src|destination|dest|dst|target|from|to|output|out|location)s?$/,
      /\b(?:files?|folder|directory|fs)\b/,
    ],
    elsewhere: /^(?:repo|repository|bucket)(?:_(?:name|slug|id|path))?$|^(?:project|drive)_id$/,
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
    elsewhere: /^(?:pod|container|namespace|host)(?:_?(?:name|id))?$/,
  },
  {
    what: "code",
    names: /^(?:(?:source|python|js|javascript)_)?code$|(?:^|_)(?:script|javascript|eval)s?$/,
    inTool: [/^(?:function|expression|source|program)$/, /\b(?:eval|evaluate|exec|execute|run)\b/],
  },
];

/** Names that speak of this machine's disk, even in a tool for a repository or a bucket. */
const LOCAL = /^(?:local|output|out|save|download|values)_/;

/** A browser tool's `target` is part of a page, even if the tool also takes files. */
const ON_PAGE = /\b(?:element|selector)\b/i;

/** `about` is what is known of the tool, such as its name and the start of its description. */
export function reachingArguments(schema: JsonObject, about: string): ReachingArgument[] {
  const tool = wordsOf(about);
  const names = (argumentNames([{ ...schema, additionalProperties: false }]) ?? []).map(nameOf);
  const found = new Map<string, ReachingArgument>();
  for (const argument of textArguments(schema)) {
    const pointer = formatPointer(argument.path).replace(/\/\*$/, "");
    const name = nameOf(argument.path.findLast((key) => key !== "*") ?? "");
    const kind = KINDS.find((it) => looksLike(it, name, argument, tool));
    if (!kind || found.has(pointer)) continue;
    const isElsewhere = !LOCAL.test(name) && names.some((it) => it !== name && kind.elsewhere?.test(it));
    found.set(pointer, {
      ...argument,
      pointer,
      name,
      what: isElsewhere ? `${kind.what} in a place that another argument names` : kind.what,
      type: isElsewhere ? undefined : kind.type,
      optional: !isRequired(schema, argument.path),
    });
  }
  return [...found.values()];
}

function looksLike(kind: ArgumentKind, name: string, { schemas }: TextArgument, tool: string): boolean {
  const isOnPage = schemas.some(
    ({ description }) => typeof description === "string" && ON_PAGE.test(description),
  );
  return (
    kind.names.test(name) ||
    Boolean(kind.inTool?.[0].test(name) && kind.inTool[1].test(tool) && !isOnPage) ||
    schemas.some(
      ({ format, description }) =>
        kind.formats?.includes(format as string) ||
        (typeof description === "string" && kind.described?.test(description)),
    )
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
