// `npm run generate`: rewrites the generated files that are committed. With `--check`, fails if one is stale.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { writeJson } from "./toolchain/json.js";
import { requirePrograms } from "./toolchain/programs.js";
import { prepareProject } from "./toolchain/project.js";
import { main, root, run } from "./toolchain/run.js";

const buf = (...args) => run(join(root, "node_modules/.bin/buf"), args);

/** In order: each may read what the earlier ones wrote. `write` gets a stand-in for the root, then its paths there. */
const GENERATORS = [
  {
    paths: ["clients/typescript/src/grpc/gen"],
    write: (scratch) => buf("generate", "--output", scratch),
  },
  {
    paths: ["proto/descriptors.binpb"],
    write(_, file) {
      // Two descriptor sets, one after the other, are one set.
      const sets = [".", "node_modules/grpc-health-check/proto"].map((input) => {
        buf("build", input, "--exclude-source-info", "--output", file);
        return readFileSync(file);
      });
      writeFileSync(file, Buffer.concat(sets));
    },
  },
  {
    paths: ["server/api/openapi/gen/answers.ts"],
    write: (_, file) => run(process.execPath, ["scripts/generate-answers.js", file]),
  },
  {
    paths: ["bundles/capabilities.json"],
    write: (_, file) => run(process.execPath, ["scripts/generate-capabilities.js", file]),
  },
  {
    paths: ["bundles/settings.schema.json"],
    async write(_, file) {
      const { settingsJsonSchema } = await import("../dist/server/manifest/schema.js");
      await writeJson(file, settingsJsonSchema());
    },
  },
  {
    paths: ["bundles/compiled/pack.tar.gz", "bundles/compiled/pack-modules.json"],
    async write(_, archiveFile, modulesFile) {
      const { compilePack } = await import("../dist/server/authoring/build/pack.js");
      const { archive, moduleDigests } = await compilePack();
      writeFileSync(archiveFile, archive);
      await writeJson(modulesFile, moduleDigests);
    },
  },
  {
    paths: ["docs/reference/commands.md", "docs/reference/codes.md"],
    write: (_, ...files) => run(process.execPath, ["scripts/generate-reference.js", ...files]),
  },
];

await main(async () => {
  const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
  await prepareProject();
  await requirePrograms(["opa"]);
  const scratch = mkdtempSync(join(tmpdir(), "octroi-generate-"));
  try {
    const stale = [];
    for (const generator of GENERATORS) {
      const changed = await generate(generator, scratch);
      if (check) stale.push(...changed);
      else for (const path of changed) replace(path, scratch);
    }
    if (stale.length > 0) throw new Error(`stale: ${stale.join(", ")}. Run \`npm run generate\` and commit.`);
  } finally {
    rmSync(scratch, { recursive: true });
  }
});

/** Resolves to the paths that now differ from the repository's. */
async function generate({ paths, write }, scratch) {
  const outputs = paths.map((path) => join(scratch, path));
  for (const output of outputs) mkdirSync(dirname(output), { recursive: true });
  await write(scratch, ...outputs);
  return paths.filter(
    (path) => !isDeepStrictEqual(contentOf(join(scratch, path)), contentOf(join(root, path))),
  );
}

function contentOf(path) {
  if (!existsSync(path)) return undefined;
  if (statSync(path).isDirectory()) {
    return Object.fromEntries(readdirSync(path).map((name) => [name, contentOf(join(path, name))]));
  }
  // Compression differs from one zlib to another.
  return path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);
}

function replace(path, scratch) {
  rmSync(join(root, path), { recursive: true, force: true });
  cpSync(join(scratch, path), join(root, path), { recursive: true });
  console.log(`Wrote ${path}`);
}
