// `serve --dev`: a key, tokens and a policy, made in the data folder.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createToken, newSecret } from "../../access/tokens.js";
import type { Service } from "../../api/service.js";
import { signShippedPack } from "../../bundle/shipped.js";
import { pushBundle } from "../../control/rollout.js";
import { keptSecret } from "./data-dir.js";

const DEV = { id: "serve --dev" };

const EXAMPLE = {
  subject: { id: "u-17", roles: ["analyst"] },
  action: { name: "read_text_file", arguments: { path: "/srv/reports/q3.txt" } },
  environment: { server: "files" },
};

export async function devKey(dataDir: string): Promise<KeyObject> {
  const make = (): string =>
    generateKeyPairSync("ec", { namedCurve: "P-256" })
      .privateKey.export({ type: "pkcs8", format: "pem" })
      .toString();
  const key = createPrivateKey(await keptSecret(join(dataDir, "dev.pem"), make));
  await writeFile(join(dataDir, "dev.pub.pem"), createPublicKey(key).export({ type: "spki", format: "pem" }));
  return key;
}

export async function devAdminToken(dataDir: string, given: string | undefined): Promise<string> {
  return given ?? keptSecret(join(dataDir, "admin.token"), newSecret);
}

/** Installs the shipped pack only if no bundle is active, so a restart keeps the user's own. */
export async function furnish(service: Service, dataDir: string, key: KeyObject): Promise<void> {
  if (!service.revisions.active) await pushBundle(service, DEV, await signShippedPack(key), "active");
  const file = join(dataDir, "enforcer.token");
  try {
    service.tokens.authenticate((await readFile(file, "utf8")).trim());
  } catch {
    const { token } = await createToken(service, DEV, { role: "enforcer", name: "dev" });
    await writeFile(file, token, { mode: 0o600 });
  }
}

/** Refers to the tokens by their files, so that no token reaches a log. */
export function welcome(url: string, dataDir: string, adminTokenGiven: boolean): string {
  const quoted = (name: string): string => `'${join(dataDir, name).replaceAll("'", "'\\''")}'`;
  const adminToken = adminTokenGiven ? "$OCTROI_ADMIN_TOKEN" : `$(cat ${quoted("admin.token")})`;
  return `
Octroi is running for development. Ask it for a decision:

  curl ${url}/v1/decide -H "Authorization: Bearer $(cat ${quoted("enforcer.token")})" -H 'Content-Type: application/json' -d '${JSON.stringify(EXAMPLE)}'

Use the command line:

  export OCTROI_URL=${url} OCTROI_TOKEN="${adminToken}"

The console, at ${url}/console, takes the same token. Sign your own bundles with --key ${quoted("dev.pem")}.
`;
}
