#!/usr/bin/env node
import { Command } from "commander";
import { messageOf } from "../errors.js";

const program = new Command("octroi")
  .description("The gate between an AI agent and its tools.")
  .showHelpAfterError("Add --help to see the options and an example.");

try {
  await program.parseAsync();
} catch (error) {
  console.error(`octroi: ${messageOf(error)}`);
  process.exitCode = 1;
}
