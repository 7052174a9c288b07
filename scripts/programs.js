// `npm run programs`: installs the named programs of the catalogue, or else all that the tests need.
import { CATALOGUE } from "./toolchain/catalogue.js";
import { requirePrograms } from "./toolchain/programs.js";
import { main } from "./toolchain/run.js";

await main(async () => {
  const named = process.argv.slice(2);
  const names = named.length > 0 ? named : Object.keys(CATALOGUE).filter((name) => !CATALOGUE[name].onDemand);
  // What conda-forge has and what only Debian has are downloaded side by side.
  const sources = [true, false].map((conda) => names.filter((name) => !!CATALOGUE[name]?.conda === conda));
  const results = await Promise.allSettled(sources.map((some) => requirePrograms(some)));
  for (const [name, path] of results.flatMap(({ value = {} }) => Object.entries(value)))
    console.log(`${name}: ${path}`);
  const failures = results.flatMap(({ reason }) => reason?.message ?? []);
  if (failures.length > 0) throw new Error(failures.join("\n"));
});
