// The pack under each of its evaluators.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { readTrustedKey } from "../../server/bundle/keys.js";
import { verifyBundle } from "../../server/bundle/verify.js";
import { loadPolicy } from "../../server/engine/load.js";
import { packBundle, testKey } from "../support/bundles.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";

/** Stock OPA's interpreter, with no index. */
export function opaDecisions(settings, inputs) {
  const folder = tempFolder();
  cpSync(join(repository, "bundles/pack"), folder, { recursive: true });
  writeFiles(folder, { "octroi/data.yaml": JSON.stringify(settings) });
  const query = "[d | some call in input; d := data.mcp.authz.decision with input as call]";
  const flags = ["eval", "-b", folder, "--stdin-input", "--format", "raw", query];
  return JSON.parse(execFileSync("opa", flags, { input: JSON.stringify(inputs), encoding: "utf8" }));
}

export async function compiledPack(settings, options) {
  const trusted = [await readTrustedKey(testKey().publicFile)];
  return verifyBundle(packBundle(settings, options), trusted, { maxBytes: 1 << 26 });
}

export async function wasmDecisions(source, inputs, entrypoint = "mcp/authz/decision") {
  const policy = await loadPolicy(source, { deadlineMs: 10_000, memoryMb: 64 });
  try {
    const evaluations = inputs.map((input) => policy.evaluate(entrypoint, JSON.stringify(input), 0));
    return (await Promise.all(evaluations)).map((done) =>
      done.kind === "value" ? JSON.parse(done.json) : done,
    );
  } finally {
    await policy.close();
  }
}
