#!/usr/bin/env node
const [command, ...args] = process.argv.slice(2);
const wantsHelp = args.length === 0 || args.some((word) => word === "--help" || word === "-h");

// A hook runs for every call of an agent, so it loads none of the other commands.
if (command === "hook" && !["setup", "status", "help"].includes(args[0]!) && !wantsHelp) {
  process.getBuiltinModule("node:module").createRequire(import.meta.url)("../hook/main.cjs");
} else {
  const [{ program }, { reportFailure }] = await Promise.all([import("./program.js"), import("./output.js")]);
  await program.parseAsync().catch(reportFailure);
}
