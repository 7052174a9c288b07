import { type Advice, REMOVE_ARGUMENT } from "../advice.js";
import type { CommandFacts } from "./facts.js";

/** The names of an argument that says where a command runs. */
export const WORKING_FOLDER = /^(?:cwd|dir(?:ectory)?(?:_path)?|work(?:ing)?_?dir(?:ectory)?)$/;

export const advice: Advice<CommandFacts> = {
  grantKeys: ["commands", "paths"],
  needs({ program, args, described, wrapper, fault }) {
    if (fault) return undefined;
    if (wrapper) return [];
    const words = [program, ...args];
    if (!described && words.some((word) => word === "..." || /^$|\s/.test(word))) return undefined;
    return [{ key: "commands", value: described ?? words.join(" ") }];
  },
  looks: {
    what: "a command",
    names: /(?:^|_)(?:command|cmd|command_line|cmdline|argv|shell)s?$/,
    inTool: [/^(?:args|arguments|flags|program|executable)$/, /\b(?:run|exec|execute|shell|command|spawn)\b/],
    elsewhere: /^(?:pod|container|namespace|host)(?:_?(?:name|id))?$/,
  },
  // A list named `commands` holds whole command lines.
  draftOptions: ({ name, isList }, { cwd }) => ({
    ...(isList && !name.endsWith("s") && { argv: true }),
    ...(cwd && { cwd }),
  }),
  evasion: "a command can be quoted, or followed by another",
  forbidWith: "a deny rule's commands",
  wideners: [
    {
      names: /^env(?:s|ironment)?(?:_var(?:iable)?s)?$/,
      effect: "make a listed command run any program, as PATH does",
      cure: REMOVE_ARGUMENT,
    },
    {
      names: WORKING_FOLDER,
      effect: "run in another folder than the one that is checked",
      cure: "Name it under `cwd` in the command's target",
    },
  ],
};
