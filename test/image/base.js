// A stand-in for the Dockerfile's base image, so that the build needs no image registry.
import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { capture } from "../../scripts/toolchain/run.js";

/** Writes a minimal Debian to `folder`, with the Node.js at `node` and its npm in /usr/local, and the user `node`. */
export async function makeBase(folder, { suite, node, npmSettings }) {
  await capture("mmdebstrap", ["--variant=essential", "--include=libstdc++6", suite, folder]);
  await capture("chroot", [folder, "sh", "-c", "echo node:x:1000:1000::/home/node:/bin/sh >> /etc/passwd"]);

  const prefix = dirname(dirname(realpathSync(node)));
  const local = join(folder, "usr/local");
  const libraries = (await capture("ldd", [join(prefix, "bin/node")]))
    .match(/\/\S+/g)
    .map((path) => relative(prefix, path))
    .filter((path) => dirname(path) === "lib");
  for (const path of ["bin/node", "lib/node_modules/npm", ...libraries])
    cpSync(realpathSync(join(prefix, path)), join(local, path), { recursive: true });
  symlinkSync("../lib/node_modules/npm/bin/npm-cli.js", join(local, "bin/npm"));

  mkdirSync(join(local, "etc"), { recursive: true });
  const lines = Object.entries(npmSettings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(local, "etc/npmrc"), lines.join(""));
}
