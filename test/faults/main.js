// `npm run faults -- --rounds 100 --seed 7`: keeps clients calling while one part after another fails.
import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { prepareProject } from "../../scripts/toolchain/project.js";
import { main } from "../../scripts/toolchain/run.js";

await main(async () => {
  const { values } = parseArgs({ options: { rounds: { type: "string" }, seed: { type: "string" } } });
  const rounds = wholeNumber("--rounds", values.rounds ?? 100);
  const seed = wholeNumber("--seed", values.seed ?? randomInt(1, 1e6));
  await prepareProject();
  await requirePrograms(["opa", "postgres"]);

  const folder = (process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-faults-")));
  try {
    await report(rounds, seed);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
});

function wholeNumber(flag, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${flag} takes a whole number above 0, not "${text}"`);
  return Number(text);
}

async function report(rounds, seed) {
  const { schedule, playRound } = await import("./round.js");
  const { buildSite } = await import("./site.js");
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
  console.log(`${rounds} rounds, seed ${seed}`);
  const site = await buildSite();
  try {
    let total = 0;
    for (const [index, round] of schedule(seed, rounds).entries()) {
      if (interrupt.signal.aborted) throw new Error("interrupted");
      const { allows, failures, recoveryMs, objections } = await playRound(site, round);
      const figures = `${allows} allows, ${failures} failed calls, well again in ${Math.round(recoveryMs)} ms`;
      console.log(`${String(index + 1).padStart(4)}  ${round.name.padEnd(24)} ${figures}`);
      if (objections.length > 0) throw new Error([`round ${index + 1} failed:`, ...objections].join("\n  "));
      total += allows;
    }
    const objections = await site.brokenChains();
    if (objections.length > 0) throw new Error(objections.join("\n"));
    console.log(`Nothing was lost: ${total} allows, each on record once.`);
  } finally {
    await site.remove();
  }
}
