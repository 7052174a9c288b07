// The table of described programs: its format, and the form in which commands are read against it.
import { z } from "zod";
import { checkedText } from "../target.js";

/** What a word means to a program. docs/reference/programs.md explains each. */
export const ROLES = [
  ...["text", "number", "read", "read-tree", "write", "write-tree", "edit", "remove", "move", "destination"],
  ...["in-place", "output", "folder", "url", "revision", "object", "checkout", "remote", "archive"],
  ...[
    "sed-script",
    "awk-script",
    "jq-filter",
    "printf-format",
    "date-format",
    "curl-text",
    "git-setting",
    "line-range",
  ],
  ...["gh-name", "gh-repository", "gh-endpoint", "gh-method", "gh-header", "gh-filter"],
  ...["gh-field", "gh-typed-field", "gh-input", "compared", "refspec"],
] as const satisfies string[];
export type Role = (typeof ROLES)[number];

const words = (text = "") => text.split(/\s+/).filter(Boolean);
const withoutDots = (word: string) => word.replace(/\.\.\.$/, "");

function roleFault(role: string): string | undefined {
  return ROLES.includes(role as Role) ? undefined : `${role} is none of ${ROLES.join(", ")}`;
}

function namesFault(text: string): string | undefined {
  const odd = words(text).find((name) => !/^-[\w.#-]+(?:\[=\])?$/.test(name));
  return odd && `${odd} is no option; expected names such as -n --lines --color[=]`;
}

const optionNames = checkedText(namesFault);
const valueRoles = checkedText((text) =>
  (words(text).length > 0 ? words(text) : [text]).map(roleFault).find(Boolean),
);
const operandRoles = checkedText((text) =>
  words(text).filter((word) => word.endsWith("...")).length > 1
    ? "only one operand may end in ..."
    : words(text).map(withoutDots).map(roleFault).find(Boolean),
);

const operandKeys = {
  operands: operandRoles.optional().describe("The role of each operand. One may end in ... for any number."),
  paths: z.enum(ROLES).optional().describe("For git: the role of a path, such as a word after --."),
  default: z.string().optional().describe("The path that the program takes when none is given."),
  reads_pipe: z.boolean().optional().describe("Whether it reads a pipe in place of the default."),
};

const description = z.strictObject({
  style: z.enum(["gnu", "posix", "whole", "tar", "none"]).default("gnu").describe("How options are written."),
  flags: z
    .union([z.string(), z.array(z.string())], "expected option names, or a list of such texts")
    .transform((flags) => [flags].flat().join(" "))
    .pipe(optionNames)
    .optional()
    .describe("Harmless options that take no separate value."),
  options: z.record(optionNames, valueRoles).optional().describe("Options with a value, and its role."),
  synonyms: checkedText((text) => namesFault(text.replaceAll("|", " ")))
    .optional()
    .describe("Spellings of one option, such as -f|--force. A deny rule that names one matches all."),
  unportable: z
    .record(optionNames, z.string())
    .optional()
    .describe("Options that some version of the program reads otherwise, and what to write in their place."),
  harmless: z
    .boolean()
    .default(false)
    .describe("Whether a glob may match any of its options, listed or not."),
  ...operandKeys,
  with: z
    .array(z.strictObject({ any: optionNames, refuses: optionNames.optional(), ...operandKeys }))
    .optional()
    .describe("What changes when any of these options is given. A later entry wins."),
});

export const programsSchema = z.record(
  z.string().regex(/^[^\s/]+(?: [^\s/]+)*$/, "expected a bare program name, and perhaps its subcommand"),
  description.nullable(),
);
type Descriptions = z.output<typeof programsSchema>;

export interface Option {
  /** The role of each of its values. */
  values: Role[];
  /** Whether the value is attached, as in `--color=never`, or else left out. */
  optional: boolean;
}

export interface Operands {
  operands?: { roles: Role[]; repeated: number };
  paths?: Role;
  default?: string;
  reads_pipe?: boolean;
}

export interface Program {
  style: z.output<typeof description>["style"];
  harmless: boolean;
  options: ReadonlyMap<string, Option>;
  /** Each spelling's group, which holds that spelling too. */
  synonyms: ReadonlyMap<string, string[]>;
  unportable: ReadonlyMap<string, string>;
  usual: Operands;
  variants: { any: string[]; refuses: string[]; changes: Operands }[];
}

export interface Table {
  programs: ReadonlyMap<string, Program>;
  /** The names that a described subcommand follows. */
  parents: ReadonlySet<string>;
}

export const NO_OPTIONS: Program = {
  style: "gnu",
  harmless: false,
  options: new Map(),
  synonyms: new Map(),
  unportable: new Map(),
  usual: {},
  variants: [],
};

/** A description in `own` replaces the pack's, and `null` removes it. */
export function compileTable(shipped: Descriptions, own: Descriptions = {}): Table {
  const programs = new Map<string, Program>();
  const parents = new Set<string>();
  for (const [name, described] of Object.entries({ ...shipped, ...own })) {
    if (!described) continue;
    const { style, harmless, flags = "", options = {}, with: variants = [], ...more } = described;
    const { synonyms, unportable = {}, ...usual } = more;
    const groups = words(synonyms).map((group) => group.split("|"));
    programs.set(name, {
      style,
      harmless,
      options: compileOptions(flags, options),
      synonyms: new Map(groups.flatMap((group) => group.map((option) => [option, group]))),
      unportable: new Map(
        Object.entries(unportable).flatMap(([names, cure]) => words(names).map((option) => [option, cure])),
      ),
      usual: compileOperands(usual),
      variants: variants.map(({ any, refuses, ...changes }) => ({
        any: words(any).map(withoutValue),
        refuses: words(refuses).map(withoutValue),
        changes: compileOperands(changes),
      })),
    });
    for (const { index } of name.matchAll(/ /g)) parents.add(name.slice(0, index));
  }
  return { programs, parents };
}

function compileOptions(flags: string, valued: Record<string, string>): Map<string, Option> {
  const options = new Map<string, Option>();
  for (const [names, roles] of [[flags, ""], ...Object.entries(valued)]) {
    for (const name of words(names)) {
      const optional = name.endsWith("[=]");
      const values = words(roles || (optional ? "text" : "")) as Role[];
      options.set(withoutValue(name), { values, optional });
    }
  }
  return options;
}

function withoutValue(name: string): string {
  return name.replace("[=]", "");
}

function compileOperands({ operands, ...rest }: z.output<z.ZodObject<typeof operandKeys>>): Operands {
  if (operands === undefined) return rest;
  const roles = words(operands).map(withoutDots) as Role[];
  return {
    ...rest,
    operands: { roles, repeated: words(operands).findIndex((word) => word.endsWith("...")) },
  };
}
