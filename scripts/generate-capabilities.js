// Writes bundles/capabilities.json: what `opa` compiles into a module, plus what the service supplies.
// Needs `opa` and a build. With a path as its argument, it writes there instead.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import opaWasm from "@open-policy-agent/opa-wasm";
import { writeJson } from "./toolchain/json.js";
import { whyRefused } from "../dist/server/engine/builtins/supplied.js";
import { shippedPath } from "../dist/server/paths.js";

const shipped = shippedPath("bundles/capabilities.json");

/** The compiler rewrites these itself, so they can't be called like the others. */
const SYNTAX = /^(assign|eq|print|internal\..*|rego\.metadata\..*)$/;

/** Compiles a call of each built-in, and asks the module which of them it needs from its host. */
function leftToHost(builtins) {
  const calls = builtins
    .filter(({ name }) => !SYNTAX.test(name))
    .map(({ name, decl }, i) => `r${i} := ${name}(${(decl.args ?? []).map((_, n) => `input[${n}]`)})`);
  const cwd = mkdtempSync(join(tmpdir(), "octroi-capabilities-"));
  try {
    writeFileSync(join(cwd, "probe.rego"), ["package probe", ...calls].join("\n"));
    // Only the older syntax admits the deprecated built-ins.
    execFileSync("opa", ["build", "--v0-compatible", "-t", "wasm", "-e", "probe", "probe.rego"], { cwd });
    execFileSync("tar", ["-xzf", "bundle.tar.gz"], { cwd, stdio: "pipe" });
    const { wasmInstance, mem } = opaWasm.loadPolicySync(readFileSync(join(cwd, "policy.wasm")));
    const start = wasmInstance.exports.opa_json_dump(wasmInstance.exports.builtins());
    const heap = Buffer.from(mem.buffer);
    return Object.keys(JSON.parse(heap.toString("utf8", start, heap.indexOf(0, start))));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const { builtins, future_keywords, features } = JSON.parse(
  execFileSync("opa", ["capabilities", "--current"], { encoding: "utf8" }),
  (key, value) => (key === "description" || key === "categories" ? undefined : value),
);
const refused = leftToHost(builtins).filter(whyRefused);
const capabilities = {
  builtins: builtins.filter(({ name }) => !refused.includes(name)),
  future_keywords,
  features,
  allow_net: [],
};
await writeJson(process.argv[2] ?? shipped, capabilities);
