// `octroi serve` with the clocks and intervals that a test gives it. A message from the test moves the clocks.
import { Command } from "commander";
import { addServeCommand } from "../../dist/server/cli/commands/serve.js";
import { REAL_TIMING } from "../../dist/server/cli/serve/timing.js";

const { intervals, shifts: firstShifts } = JSON.parse(process.env.TEST_TIMING);
let shifts = firstShifts;
process.on("message", (next) => {
  shifts = next;
  process.send("shifted");
});

const program = new Command("octroi");
addServeCommand(program, {
  hostClock: () => REAL_TIMING.hostClock() + (shifts?.host ?? 0),
  databaseClock: async (db) => (await REAL_TIMING.databaseClock(db)) + (shifts?.database ?? 0),
  intervals: { ...REAL_TIMING.intervals, ...intervals },
});
await program.parseAsync();
