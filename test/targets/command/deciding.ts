// Commands under the real pack and its table, in this process.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { policyInput } from "../../../server/decision/input.js";
import { loadPolicy } from "../../../server/engine/load.js";
import { readSettings } from "../../../server/manifest/settings.js";
import { compiledPack } from "../../pack/evaluators.js";
import { repository } from "../../support/files.js";

export const table = parse(
  readFileSync(join(repository, "bundles/pack/mcp/pack/programs/data.yaml"), "utf8"),
);

const text = { type: "string" };
const words = { type: "array", items: text };

const tool = (properties, target) => ({
  capability: "shell.run",
  kind: "write",
  schema: { type: "object", properties },
  targets: [{ type: "command", from: "/command", ...target }],
});

export const shellTools = {
  run: tool({ command: text, workdir: text }, { cwd: "/workdir" }),
  exec: tool({ command: words }, { argv: true }),
  batch: tool({ command: words }),
};

/** `decide` resolves to the policy's result, with its first reason and the call's targets. */
export async function deciding(settings) {
  const { wasm, data } = await compiledPack(settings);
  const { manifest, policyData } = await readSettings(data);
  const policy = await loadPolicy({ wasm, data: policyData }, { deadlineMs: 10_000, memoryMb: 64 });
  async function evaluate(rule, input) {
    return JSON.parse((await policy.evaluate(`mcp/authz/${rule}`, JSON.stringify(input), 0)).json);
  }
  async function decide(command, { role = "developer", name = "run", args, ...environment } = {}) {
    const call = {
      subject: { id: "u-1", roles: [role] },
      action: { name, method: "tools/call", arguments: { command, ...args } },
      environment: { server: "box", ...environment },
    };
    const admitted = manifest.admit(call);
    if (!admitted.admitted) return { allow: false, ...admitted.reason };
    const input = policyInput(call, admitted, { now: 0, verified: true });
    const result = await evaluate("decision", input);
    return { ...result, ...result.reasons[0], targets: admitted.targets, input };
  }
  return { decide, evaluate, close: () => policy.close() };
}
