import { readArchive } from "../../server/bundle/archive.js";
import { loadPolicy } from "../../server/engine/load.js";
import { opaBundle } from "../support/bundles.js";

export const LIMITS = { deadlineMs: 10_000, memoryMb: 64 };

/** Compiles `rules` in the package `t`. Each of `names` becomes an entrypoint. */
export async function compile(rules, names) {
  const entrypoints = names.map((name) => `t/${name}`);
  const archive = opaBundle({ "t.rego": `package t\n\n${rules}\n` }, { entrypoints, key: null });
  return (await readArchive(archive, 1 << 26)).get("policy.wasm");
}

/** Runs `use` on a loaded policy, then closes it. */
export async function withPolicy(wasm, { data = "{}", ...limits }, use) {
  const policy = await loadPolicy({ wasm, data }, { ...LIMITS, ...limits });
  try {
    return await use(policy);
  } finally {
    await policy.close();
  }
}
