// The commands that work on keys and bundles as files.
import { readFile, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import type { TrustedKey } from "../../bundle/bundle.js";
import { OctroiError } from "../../errors.js";
import { repeated, subcommand } from "../help.js";

const BUNDLE_LIMITS = { maxBytes: 64 << 20 };
const ENGINE_LIMITS = { deadlineMs: 250, memoryMb: 64 };

interface Options {
  json?: boolean;
}

interface BuildOptions extends Options {
  key: string;
  output: string;
  revision?: string;
  entrypoint?: string[];
}

interface Summary {
  revision: string;
  digest: string;
  keyId: string;
  entrypoints: readonly string[];
  warnings: string[];
}

export function addBundleFileCommands(program: Command, bundle: Command): void {
  subcommand(
    program,
    "keygen <name>",
    "Make a key pair for signing bundles: NAME.pem and NAME.pub.pem",
    "octroi keygen security",
  )
    .option("--json", "print JSON")
    .action(keygen);

  subcommand(
    bundle,
    "build <dir>",
    "Check, test, compile and sign a folder of policy (needs opa)",
    "octroi bundle build policy --key security.pem -o policy.tar.gz --revision v1.4.0",
  )
    .requiredOption("--key <file>", "the private key to sign with")
    .requiredOption("-o, --output <file>", "where to write the bundle")
    .option("--revision <name>", "its name (default: the one in DIR/.manifest, or else part of its digest)")
    .option(
      "-e, --entrypoint <path>",
      "a further rule to compile, such as billing/allow (repeatable)",
      repeated,
    )
    .option("--json", "print JSON")
    .action(build);

  subcommand(
    bundle,
    "verify <file>",
    "Check a bundle's signature, module and settings, and change nothing",
    "octroi bundle verify policy.tar.gz --trust security.pub.pem",
  )
    .option("--trust <keys...>", "public keys (default: OCTROI_TRUST, or else ask the service at OCTROI_URL)")
    .option("--json", "print JSON")
    .action(verify);
}

async function keygen(name: string, options: Options): Promise<void> {
  const { writeKeyPair } = await import("../../bundle/keys.js");
  const pair = await writeKeyPair(name);
  const lines = [
    `Wrote ${pair.privateFile}: keep it secret, and sign with --key ${pair.privateFile}`,
    `Wrote ${pair.publicFile}: serve with --trust ${pair.publicFile} (key ${pair.keyId})`,
  ];
  console.log(options.json ? JSON.stringify(pair) : lines.join("\n"));
}

async function build(folder: string, options: BuildOptions): Promise<void> {
  const { buildBundle } = await import("../../bundle/build.js");
  const { readSigningKey, trust } = await import("../../bundle/keys.js");
  const key = await readSigningKey(options.key);
  const { revision, entrypoint: entrypoints } = options;
  const { archive, warnings } = await buildBundle(folder, key, { revision, entrypoints });
  const summary = await examine(archive, [trust(key)], { maxBytes: 2 ** 30 });
  await writeFile(options.output, archive);
  report(`Wrote ${options.output}`, { ...summary, warnings }, options);
}

async function verify(file: string, options: Options & { trust?: string[] }): Promise<void> {
  const { readTrustedKey } = await import("../../bundle/keys.js");
  const archive = await readFile(file);
  const keyFiles =
    options.trust ??
    (process.env.OCTROI_TRUST ?? "")
      .split(",")
      .map((path) => path.trim())
      .filter(Boolean);
  if (keyFiles.length === 0) {
    const message = "no key to verify with: give --trust KEY.pub.pem";
    throw new OctroiError("invalid", "no_trusted_key", message);
  }
  const summary = await examine(archive, await Promise.all(keyFiles.map(readTrustedKey)), BUNDLE_LIMITS);
  report(`Verified ${file}`, summary, options);
}

/** Puts an archive through the checks of a push. */
async function examine(
  archive: Buffer,
  trusted: TrustedKey[],
  limits: { maxBytes: number },
): Promise<Summary> {
  const { verifyBundle } = await import("../../bundle/verify.js");
  const { loadPolicy } = await import("../../engine/load.js");
  const { readSettings } = await import("../../manifest/settings.js");
  const { revision, digest, keyId, wasm, data } = await verifyBundle(archive, trusted, limits);
  const { policyData, warnings } = await readSettings(data);
  const policy = await loadPolicy({ wasm, data: policyData }, ENGINE_LIMITS);
  await policy.close();
  return { revision, digest, keyId, entrypoints: policy.entrypoints, warnings };
}

function report(done: string, summary: Summary, options: Options): void {
  if (options.json) return console.log(JSON.stringify(summary));
  for (const warning of summary.warnings) console.error(`warning: ${warning}`);
  console.log(`${done}: revision ${summary.revision}, signed by key ${summary.keyId}`);
  console.log(`Entrypoints: ${summary.entrypoints.join(", ")}`);
}
