// The tests start the command line several hundred times, and most of each start is Node finding and reading modules.
// So they run the same code from a few bundled files. The tests of the README and of the package run it as it ships.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { root } from "../../scripts/toolchain/run.js";

/** Each module goes on finding its files where it came from. */
async function keepLocation({ path }) {
  const contents = (await readFile(path, "utf8"))
    .replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path)))
    .replace(/\$\{__dirname\}/g, () => dirname(path))
    .replace(/(?<!(?:const|let|var) )\b__dirname\b/g, () => JSON.stringify(dirname(path)));
  return { contents, loader: "js" };
}

/** Resolves to the folder, which has `cli/main.js` and `timed-serve.js`. */
export async function bundleCli() {
  await build({
    absWorkingDir: root,
    entryPoints: [
      { in: "dist/server/cli/main.js", out: "cli/main" },
      { in: "test/support/timed-serve.js", out: "timed-serve" },
    ],
    outdir: "dist/bundled",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    // The CommonJS build of jsonc-parser hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    external: ["@electric-sql/pglite", "fs-native-extensions", "libpg-query", "pg-native"],
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [{ name: "location", setup: ({ onLoad }) => onLoad({ filter: /\.[cm]?js$/ }, keepLocation) }],
    logLevel: "error",
  });
  return join(root, "dist/bundled");
}
