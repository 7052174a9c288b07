// The commands that work on keys and bundles as files.
import { readFile, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import type { TrustedKey } from "../../bundle/bundle.js";
import type { Summary } from "../../control/revision.js";
import { repeated, subcommand } from "../help.js";
import { print, printWarnings, refuseWarnings, type Output } from "../output.js";
import { callService } from "../service.js";

interface BuildFlags extends Output {
  key: string;
  output: string;
  revision?: string;
  entrypoint?: string[];
  strict?: boolean;
}

export function addBundleFileCommands(program: Command, bundle: Command): void {
  subcommand(
    program,
    "keygen <name>",
    "Make a key pair for signing bundles: NAME.pem and NAME.pub.pem",
    "security",
  )
    .option("--json", "print JSON")
    .action(keygen);

  subcommand(
    bundle,
    "build <dir>",
    "Check, test, compile and sign a folder of policy (needs opa)",
    "policy --key security.pem -o policy.tar.gz --revision v1.4.0",
  )
    .requiredOption("--key <file>", "the private key to sign with")
    .requiredOption("-o, --output <file>", "where to write the bundle")
    .option("--revision <name>", "its name (default: the one in DIR/.manifest, or else part of its digest)")
    .option(
      "-e, --entrypoint <path>",
      "a further rule to compile, such as billing/allow (repeatable)",
      repeated,
    )
    .option("--strict", "fail on any warning that is not accepted")
    .option("--json", "print JSON")
    .action(build);

  subcommand(
    bundle,
    "verify <file>",
    "Check a bundle's signature, module and settings, and change nothing",
    "policy.tar.gz --trust security.pub.pem",
  )
    .option("--trust <keys...>", "public keys (default: OCTROI_TRUST, or else ask the service at OCTROI_URL)")
    .option("--json", "print JSON")
    .action(verify);
}

async function keygen(name: string, options: Output): Promise<void> {
  const { writeKeyPair } = await import("../../bundle/keys.js");
  const pair = await writeKeyPair(name);
  print(options, pair, () => [
    `Wrote ${pair.privateFile}: keep it secret, and sign with --key ${pair.privateFile}`,
    `Wrote ${pair.publicFile}: serve with --trust ${pair.publicFile} (key ${pair.keyId})`,
  ]);
}

/** Writes the bundle only if every check passes. */
async function build(folder: string, flags: BuildFlags): Promise<void> {
  const { buildFolder } = await import("../../authoring/check.js");
  const { readSigningKey } = await import("../../bundle/keys.js");
  const options = { revision: flags.revision, entrypoints: flags.entrypoint };
  const { archive, summary } = await buildFolder(folder, options, await readSigningKey(flags.key));
  if (flags.strict) refuseWarnings(summary.warnings);
  await writeFile(flags.output, archive);
  report(flags, `Wrote ${flags.output}`, summary);
}

async function verify(file: string, options: Output & { trust?: string[] }): Promise<void> {
  const { readTrustedKey } = await import("../../bundle/keys.js");
  const keyFiles = options.trust ?? process.env.OCTROI_TRUST?.split(",").map((path) => path.trim()) ?? [];
  const trusted = await Promise.all(keyFiles.filter(Boolean).map(readTrustedKey));
  const archive = await readFile(file);
  report(
    options,
    `Verified ${file}`,
    await (trusted.length > 0 ? examine(archive, trusted) : askService(archive)),
  );
}

/** Puts an archive through the checks of a push. */
async function examine(archive: Buffer, trusted: TrustedKey[]): Promise<Summary> {
  const { loadRevision, summaryOf } = await import("../../control/revision.js");
  const { loadOptions } = await import("../serve/configuration.js");
  const { reviewBundle } = await import("../../authoring/warnings/bundle.js");
  const revision = await loadRevision(archive, loadOptions(trusted), { review: reviewBundle });
  revision.release();
  return summaryOf(revision);
}

function askService(archive: Buffer): Promise<Summary> {
  if (!process.env.OCTROI_URL) {
    throw new Error(
      "no key to verify with: give --trust KEY.pub.pem, or set OCTROI_URL to use a service's keys",
    );
  }
  return callService("POST", "/v1/bundles", { query: { mode: "verify" }, body: archive });
}

function report(options: Output, done: string, summary: Summary): void {
  printWarnings(summary.warnings);
  print(options, summary, () => [
    `${done}: revision ${summary.revision}, signed by key ${summary.keyId}`,
    `Entrypoints: ${summary.entrypoints.join(", ")}`,
  ]);
}
