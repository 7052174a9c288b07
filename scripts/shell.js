// `eval "$(npm run -s shell)"`: points a shell at the service that `npm start` runs, with `octroi` and `opa` on its PATH.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { requirePrograms } from "./toolchain/programs.js";
import { main, root } from "./toolchain/run.js";

const COMMANDS = { octroi: "dist/server/cli/main.js", "call-tool": "examples/call-tool.js" };

await main(async () => {
  const dataDir = resolve(root, process.env.OCTROI_DATA_DIR ?? ".octroi");
  const tokenFile = join(dataDir, "admin.token");
  if (!existsSync(tokenFile)) throw new Error("run `npm start` in another terminal first");
  const { opa } = await requirePrograms(["opa"]);

  const bin = join(dataDir, "bin");
  rmSync(bin, { recursive: true, force: true });
  mkdirSync(bin);
  for (const [name, path] of Object.entries(COMMANDS)) {
    chmodSync(join(root, path), 0o755);
    symlinkSync(join(root, path), join(bin, name));
  }

  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const folders = [bin, dirname(opa), join(root, "node_modules/.bin")].join(delimiter);
  console.log(`export PATH=${quoted(folders + delimiter)}"$PATH"`);
  console.log(`export OCTROI_URL=${quoted(`http://${process.env.OCTROI_HTTP ?? "127.0.0.1:8750"}`)}`);
  console.log(`export OCTROI_TOKEN=${quoted(readFileSync(tokenFile, "utf8"))}`);
  console.log(`export DEV_KEY=${quoted(join(dataDir, "dev.pem"))}`);
});
