// The demo's files, policy and service, all in one temporary folder.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { readArchive } from "../../dist/server/bundle/archive.js";
import { readSigningKey, writeKeyPair } from "../../dist/server/bundle/keys.js";
import { signBundle } from "../../dist/server/bundle/sign.js";
import { root } from "../toolchain/run.js";

export const cliPath = join(root, "dist/server/cli/main.js");

export function writeReports(reports) {
  const files = {
    "q3.txt": "Revenue rose by 12% in the third quarter.",
    "deploy.txt": `Reports are published with GITHUB_TOKEN=ghp_${randomBytes(18).toString("hex")}`,
    "hr/salaries.csv": "id,salary\n17,81000",
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(reports, name)), { recursive: true });
    writeFileSync(join(reports, name), content);
  }
}

/** The shipped pack, with its settings moved from /srv/reports to `reports`. */
async function writeBundle(folder, reports) {
  const { privateFile, publicFile } = await writeKeyPair(join(folder, "demo"));
  const files = await readArchive(readFileSync(join(root, "bundles/compiled/pack.tar.gz")), 16 << 20);
  const move = (_, value) =>
    typeof value === "string" ? value.replace("/srv/reports", () => reports) : value;
  files.set("data.json", Buffer.from(JSON.stringify(JSON.parse(files.get("data.json"), move))));
  const bundleFile = join(folder, "bundle.tar.gz");
  writeFileSync(bundleFile, await signBundle(files, await readSigningKey(privateFile)));
  return ["--trust", publicFile, "--bundle", bundleFile];
}

export async function startService(folder, reports, databaseUrl) {
  const flags = ["--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0", "--data-dir", join(folder, "data")];
  const [adminToken, auditKey] = [24, 32].map((bytes) => randomBytes(bytes).toString("base64url"));
  // None of the caller's settings: they may name a real database.
  const child = spawn(
    process.execPath,
    [cliPath, "serve", ...flags, ...(await writeBundle(folder, reports))],
    {
      env: { OCTROI_ADMIN_TOKEN: adminToken, OCTROI_AUDIT_KEY: auditKey, DATABASE_URL: databaseUrl },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const exited = once(child, "close");
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      if (line.includes('"msg":"listening"')) resolve(JSON.parse(line).http);
    });
    void exited.then(() => reject(new Error("the service did not start")));
  });

  async function api(path, body) {
    const headers = { authorization: `Bearer ${adminToken}`, "content-type": "application/json" };
    const response = await fetch(url + path, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }

  return { url, api, stop: () => (child.kill(), exited) };
}
