// The manual's generated pages: the commands, from the command line itself, and the codes, from their tables.
import { writeFileSync } from "node:fs";
import { status } from "@grpc/grpc-js";
import { GRPC_STATUS } from "../dist/server/api/grpc/server.js";
import { HTTP_STATUS } from "../dist/server/api/http/send.js";
import { program } from "../dist/server/cli/program.js";
import { ERRORS } from "../dist/server/errors.js";
import { REASONS } from "../dist/server/reasons.js";

const NOTICE = "<!-- Written by `npm run generate`. -->";

const code = (text) => `\`${text}\``;
const page = (blocks) => `${[NOTICE, ...blocks].filter(Boolean).join("\n\n")}\n`;
const list = (entries) => entries.map(([name, meaning]) => `- ${code(name)}: ${meaning}`).join("\n");
/** Help is plain text, in which `*` would start emphasis. */
const escaped = (text) => text.replace(/`[^`]*`|\*/g, (match) => (match === "*" ? "\\*" : match));

const [commandsFile, codesFile] = process.argv.slice(2);
writeFileSync(commandsFile, commandsPage());
writeFileSync(codesFile, codesPage());

function commandsPage() {
  const commands = runnable(program);
  const described = new Set();
  return page([
    "# Commands",
    "Commands that talk to the service use `OCTROI_URL` and `OCTROI_TOKEN`, or your [sign-in](../guides/sign-in.md). " +
      "`--help` shows an example. A flag is described at the first command that takes it.",
    ...commands.flatMap(({ name, command }) => {
      const repeated = command.options.filter((option) => described.has(identity(option)));
      const fresh = command.options.filter((option) => !repeated.includes(option));
      for (const option of fresh) described.add(identity(option));
      const usage = `${name} ${command.usage().replace(/\[options\] ?/, "")}`.trim();
      const summary = escaped(command.description()).replace(/\.?$/, ".");
      const others = namesOf(repeated, commands);
      return [
        `## ${code(usage)}`,
        others ? `${summary} Takes ${others}.` : summary,
        list(fresh.map((option) => [option.flags, meaningOf(option)])),
      ];
    }),
  ]);
}

/** The commands that do something, as opposed to those that only group others. */
function runnable(parent, path = []) {
  return parent.commands.flatMap((command) => {
    const names = [...path, command.name()];
    return command.commands.length > 0 ? runnable(command, names) : [{ name: names.join(" "), command }];
  });
}

/** Several flags that are exactly those of one command are named by that command. */
function namesOf(options, commands) {
  const all = (some) => some.map(identity).join();
  const same = options.length > 3 && commands.find(({ command }) => all(command.options) === all(options));
  return same ? `the flags of ${code(same.name)}` : options.map(({ long }) => code(long)).join(", ");
}

function identity(option) {
  return `${option.flags} ${meaningOf(option)}`;
}

function meaningOf({ description, mandatory, argChoices, defaultValue, envVar }) {
  const notes = [
    mandatory && "required",
    argChoices?.map(code).join(", "),
    defaultValue !== undefined && `default: ${defaultValue}`,
    envVar && code(envVar),
  ].filter(Boolean);
  return escaped(notes.length > 0 ? `${description} (${notes.join("; ")})` : description);
}

function codesPage() {
  const meanings = (table) => list(Object.entries(table).map(([name, meaning]) => [name, escaped(meaning)]));
  return page([
    "# Reason and error codes",
    "## Reasons",
    "Every decision has reasons, the decisive one first. A policy may add codes of its own.",
    meanings(REASONS),
    "## Errors",
    "An [error](api.md#errors) means that a request or a command failed, and no decision was made.",
    ...Object.entries(ERRORS).flatMap(([kind, table]) => [
      `### HTTP ${HTTP_STATUS[kind]}, gRPC ${code(status[GRPC_STATUS[kind]])}`,
      meanings(table),
    ]),
  ]);
}
