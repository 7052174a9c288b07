// Compiling the hook would take a quarter of its time, so V8's code for every function is kept beside it.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const BUNDLE = fileURLToPath(new URL("../bundle.cjs", import.meta.url));

/** Only this version of Node can use the code, so the package holds none. */
export function writeCodeCache(): void {
  setFlagsFromString("--no-lazy");
  const compiled = new Script(readFileSync(BUNDLE, "utf8"));
  setFlagsFromString("--lazy");
  try {
    writeFileSync(`${BUNDLE}.${process.pid}.cache`, compiled.createCachedData());
    renameSync(`${BUNDLE}.${process.pid}.cache`, `${BUNDLE}.cache`);
  } catch {
    // In an installation that the person can't write to, the hook is only slower.
  }
}
