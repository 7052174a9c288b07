// Writes the JavaScript of the sources to `dist`. It reads no types, which makes it much faster than tsc.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { transformFileSync } from "@swc/core";
import { buildSync } from "esbuild";
import { SOURCE_FOLDERS } from "./toolchain/project.js";

const CONSOLE = join("server", "console", "app");
const OPTIONS = { swcrc: false, jsc: { parser: { syntax: "typescript" }, target: "es2023" } };

for (const folder of SOURCE_FOLDERS) {
  for (const name of readdirSync(folder, { recursive: true })) {
    if (!/(?<!\.d)\.ts$/.test(name) || join(folder, name).startsWith(CONSOLE)) continue;
    const output = join("dist", folder, name.replace(/ts$/, "js"));
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, transformFileSync(join(folder, name), OPTIONS).code);
  }
}

// The hook starts for every call of an agent. As one CommonJS file it loads in a fraction of the time.
const HOOK = "dist/clients/hook/bundle.cjs";
buildSync({
  entryPoints: ["dist/clients/hook/main.js"],
  outfile: HOOK,
  bundle: true,
  banner: { js: "(function (require) {" },
  footer: { js: "})" },
  // A script from `node:vm` has no import().
  supported: { "dynamic-import": false },
  platform: "node",
  // No call needs these, and they would triple the file.
  external: ["typescript/src/grpc/transport.js", "hook/setup/plan.js"].map((path) =>
    resolve("dist/clients", path),
  ),
});

(await import("../dist/clients/hook/setup/code-cache.js")).writeCodeCache();
// This path is in people's agent settings.
cpSync("clients/hook/start.cjs", "dist/server/hook/main.cjs");

// Workers start while a call or a push waits. Bundled, they start several times faster.
rmSync("dist/server/worker", { recursive: true, force: true });
buildSync({
  entryPoints: {
    worker: "dist/server/decision/worker/worker.js",
    warnings: "dist/server/authoring/warnings/worker.js",
    diff: "dist/server/analysis/diff/worker.js",
    catalog: "dist/server/analysis/catalog-worker.js",
    reader: "dist/server/audit/reader/worker.js",
  },
  outdir: "dist/server/worker",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  external: ["libpg-query", "jsonc-parser"],
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
});

// A browser can't find a package by its name, so the console is one file that holds its libraries too.
const licences = ["preact", "diff"].map((name) => {
  const text = readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url), "utf8");
  return `/*! Includes ${name}.\n${text}*/`;
});
buildSync({
  entryPoints: [join(CONSOLE, "main.ts")],
  outdir: join("dist", CONSOLE),
  bundle: true,
  format: "esm",
  target: "es2023",
  footer: { js: licences.join("\n") },
});
