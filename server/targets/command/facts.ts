import { z } from "zod";
import type { Parsed } from "../target.js";

export const facts = {
  program: z.string(),
  args: z.array(z.string()),
  /** The program and subcommand whose description says which of the words are files and URLs. */
  described: z.string().optional(),
  /** For deny rules: a described program's subcommand, and every spelling of each known option that is given. */
  subcommand: z.array(z.string()).optional(),
  options: z.array(z.string()).optional(),
  /** Set if it only runs another command, which is a target of its own. */
  wrapper: z.boolean().optional(),
  /** What a grant's relative programs are resolved against. */
  base: z.string().optional(),
  /** Why no entry of `commands` but `*` covers it. */
  fault: z.string().optional(),
  unreadable: z.boolean().optional(),
  /** The words that a deny rule looks for its program among, if this command may run others. */
  mentions: z.array(z.string()).optional(),
};
export type CommandFacts = Parsed<typeof facts>;
