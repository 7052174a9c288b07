// What a type of target tells the policy author's tools: drafts, warnings and suggested grants.
import type { Kind } from "../call.js";
import type { JsonObject } from "../json/value.js";

export interface Advice<Facts> {
  /** The keys that a grant usually needs to cover such a target, for advice. The main one is first. */
  grantKeys: [string, ...string[]];
  /** What a grant must list to cover the target. Undefined if no narrow grant can. */
  needs(
    target: Facts & { from: string; via?: string },
    tool: { name: string; kind: Kind },
  ): Need[] | undefined;
  looks: ArgumentLooks;
  /** The type's options for a drafted target. `listing` is the server's name and tools as text. */
  draftOptions?(
    argument: { name: string; isList: boolean },
    around: { listing: string; cwd?: string },
  ): JsonObject;
  /** Why a call can get past a condition on the argument's text. */
  evasion: string;
  /** What to forbid a value with, if not with a narrower grant. */
  forbidWith?: string;
  wideners?: Widener[];
}

/** One entry of one of a grant's lists. */
export interface Need {
  key: string;
  value: string;
  /** For a file, the folder that may stand for it and its siblings. */
  folder?: string;
  /** Why a person must judge such calls. */
  doubt?: string;
  /** Whether the call only reads what the entry names. Absent if the tool's kind says it. */
  reads?: boolean;
}

/** How to tell what an argument holds. Names are in lower case, with `_` between words. */
export interface ArgumentLooks {
  what: string;
  /** Of several that fit an argument, the highest wins. The default is 0. */
  rank?: number;
  /** Names that say enough alone. */
  names: RegExp;
  formats?: string[];
  /** What the argument's own description may say. */
  described?: RegExp;
  /** A description that shows it to be something else, whatever its name. */
  notDescribed?: RegExp;
  /** Names that count only in a tool whose name, capability or description matches, and if nothing else fits. */
  inTool?: [names: RegExp, tool: RegExp];
  /** Beside an argument with such a name, it is about that place and not this machine, so no target fits. */
  elsewhere?: RegExp;
}

/** Another argument of the tool, which moves a call away from what was checked. */
export interface Widener {
  names: RegExp;
  /** Completes "a call can …". */
  effect: string;
  cure?: string;
  /** Whether a `pattern` in its schema is taken to close it. */
  closedByPattern?: true;
}

export const REMOVE_ARGUMENT = "Remove it from the schema, so that such a call is refused";
export const DESTRUCTIVE = "they are destructive";
