// Starts the hook from its bundle. The build copies this file to dist/server/hook/main.cjs.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

try {
  const filename = join(__dirname, "../../clients/hook/bundle.cjs");
  // Another version of Node refuses the compiled code, and compiles the text.
  const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(
    createRequire(filename),
  );
} catch (error) {
  // An agent runs the call after any other exit code.
  console.error(`Denied (unavailable): Octroi's hook failed: ${String(error)}`);
  process.exitCode = 2;
}
