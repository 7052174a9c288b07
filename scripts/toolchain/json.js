import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

/** Writes a generated file as the formatter would leave it. */
export async function writeJson(file, value) {
  // It is loaded late, because the caller may have had to install it first.
  const { format } = await import("oxfmt");
  const style = JSON.parse(readFileSync(join(root, ".oxfmtrc.json"), "utf8"));
  writeFileSync(file, (await format("generated.json", JSON.stringify(value), style)).code);
}
