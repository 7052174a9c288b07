// A target is something that a call acts on, such as a file or a host, given to the policy as plain facts.
import { z } from "zod";
import type { Call, Kind, Sensitivity } from "../call.js";
import { messageOf } from "../errors.js";
import type { Json, JsonObject } from "../json/value.js";
import type { Advice } from "./advice.js";
import type { Classification } from "./classification.js";
import type { ProtectedPaths } from "./file/protected-paths.js";
import type { Sampling } from "./sampling.js";

export type Facts = JsonObject & { type: string; sensitivity?: Sensitivity };

/** `from` is the pointer of the argument that named it. One that a command names has `via` and its `word` too. */
export type Target = Facts & { from: string };

export const SHARED_FACTS = ["type", "from", "sensitivity", "via", "word"] as const;

/** Why a value is no target. The message completes "The argument /path …", and never quotes the value. */
export class InvalidTarget extends Error {}

export interface Derived {
  /** Any number, of any type. */
  targets: Facts[];
  /** The spelling that the tool gets in place of the text. */
  normalized?: string;
}

/** Reads one argument of one tool. The call's arguments have already passed the tool's schema. */
export interface Reader {
  /** Called for a string, and for each string of a list. */
  derive(text: string, call: Call): Derived;
  /** Called in place of `derive` for a list, where the whole list is one value. */
  deriveList?(texts: string[], call: Call): Derived;
}

/** What the settings say around a tool. */
export interface Scope<Settings = object> {
  settings: Settings;
  server: { root?: string; default_schema: string };
  kind: Kind;
  classification: Classification;
  /** The pack's table of described programs, as the bundle holds it. */
  packPrograms?: Json;
  protectedPaths?: ProtectedPaths;
}

export type Parsed<Keys extends z.ZodRawShape> = z.output<z.ZodObject<Keys>>;

/** A type of target. The pack's Rego file of the same name says whether a grant covers one. */
export interface TargetType<
  Shape extends z.ZodRawShape,
  Options extends z.ZodRawShape,
  Keys extends AddedKeys,
> {
  /** What the policy is told about a target of this type. */
  facts: Shape;
  /** The other types of target that one of its arguments can name. */
  alsoNames?: string[];
  /** The facts that a search of the record finds a call by. The stored index holds no name that is added later. */
  searchedBy: (keyof Shape & string)[];
  /** A second name that each of those is found by. */
  shortName?(name: string): string;
  /** Its own keys in a tool's `targets`. */
  options: Options;
  keys: Keys;
  /** The most characters in one argument, also when it is a list. */
  maxLength?: number;
  /** What the text is, for the message about its length. */
  language?: string;
  /** Runs once for each of a tool's `targets`, when a bundle is loaded. */
  prepare(
    options: Parsed<Options> & { optional: boolean; recursive: boolean },
    scope: Scope<Parsed<Keys["settings"] & {}>>,
  ): Reader | Promise<Reader>;
  sampling: Sampling<Parsed<Options>>;
  /** Undefined for a type that no grant limits. */
  advice: Advice<Parsed<Shape>> | undefined;
}

/** The keys that a type adds to a grant, a deny rule, a classification rule and the top of the settings. */
export type AddedKeys = Partial<Record<"grant" | "deny" | "classification" | "settings", z.ZodRawShape>>;

export function targetType<
  Shape extends z.ZodRawShape,
  Options extends z.ZodRawShape,
  Keys extends AddedKeys,
>(type: TargetType<Shape, Options, Keys>): typeof type {
  return type;
}

/** The schema of a text in the settings. `faultOf` returns or throws what is wrong with it. */
export function checkedText(faultOf: (text: string) => string | undefined): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      const fault = faultOf(text);
      if (fault !== undefined) context.addIssue({ code: "custom", message: fault });
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
    }
  });
}
