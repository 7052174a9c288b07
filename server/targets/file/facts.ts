import { z } from "zod";
import { SENSITIVITIES } from "../../call.js";
import type { Parsed } from "../target.js";

export const facts = {
  /** Absolute and normalized. With `glob`, the folder above its first wildcard. */
  path: z.string(),
  /** Absent when the tool's kind says it. `remove` is also the source of a move. */
  access: z.enum(["read", "write", "remove"]).optional(),
  /** Whether the call reaches all that lies below a folder. */
  recursive: z.boolean().optional(),
  /** An absolute pattern, as bash reads it: a backslash makes the next character literal. */
  glob: z.string().optional(),
  /** The absolute spelling, if only the disk can say where it leads: `..` after a named folder. */
  unresolved: z.string().optional(),
  /** Of a command's file, if it is lower than `sensitivity`: the level of what the text names, without what lies below. */
  named_sensitivity: z.enum(SENSITIVITIES).optional(),
  /** For a classified name that the enforcer found below a folder: its path from there. */
  below: z.string().optional(),
  /** The entries of `except_write_paths` that a write runs into. */
  protected_by: z.array(z.string()).optional(),
};
export type FileFacts = Parsed<typeof facts>;
