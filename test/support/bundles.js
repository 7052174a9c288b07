// Bundles as stock `opa build` writes them.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { repository, tempFolder, writeFiles } from "./files.js";
import { programs } from "./programs.js";

await programs("opa");

export function makeKey(type = "ec", options = { namedCurve: "P-256" }) {
  const pair = generateKeyPairSync(type, options);
  const folder = tempFolder({
    "key.pem": pair.privateKey.export({ type: "pkcs8", format: "pem" }),
    "key.pub.pem": pair.publicKey.export({ type: "spki", format: "pem" }),
  });
  return { ...pair, privateFile: join(folder, "key.pem"), publicFile: join(folder, "key.pub.pem") };
}

let sharedKey;

/** The key that test bundles are signed with, and that test services trust. */
export function testKey() {
  return (sharedKey ??= makeKey());
}

function compile(folder, { entrypoints, revision, key = testKey(), algorithm = "ES256" }) {
  const output = join(tempFolder(), "bundle.tar.gz");
  const flags = [
    ...entrypoints.flatMap((entrypoint) => ["-e", entrypoint]),
    ...(revision ? ["--revision", revision] : []),
    ...(key ? ["--signing-key", key.privateFile, "--signing-alg", algorithm] : []),
  ];
  execFileSync("opa", ["build", "-t", "wasm", "-b", ".", "--ignore", "*_test.rego", "-o", output, ...flags], {
    cwd: folder,
    stdio: "pipe",
  });
  return readFileSync(output);
}

/** The archive of `files`. Options: entrypoints, revision, key (null leaves it unsigned) and algorithm. */
export function opaBundle(files, options = {}) {
  return compile(tempFolder(files), { entrypoints: ["mcp/authz"], ...options });
}

/** A bundle of one module, `rules` in the package `mcp.authz`, with `settings` as its `data.octroi`. */
export function regoBundle(rules, { settings, ...options } = {}) {
  const data = settings && { "octroi/data.json": JSON.stringify(settings) };
  return opaBundle({ "authz.rego": `package mcp.authz\n\n${rules}\n`, ...data }, options);
}

/** The shipped pack with these settings (an object, or YAML text) and any further `files`, from the checkout `from`. */
export function packBundle(settings, { files = {}, from = repository, ...options } = {}) {
  const folder = tempFolder();
  cpSync(join(from, "bundles/pack"), folder, { recursive: true });
  rmSync(join(folder, "octroi/data.yaml"));
  const data = typeof settings === "string" ? settings : JSON.stringify(settings);
  writeFiles(folder, { "octroi/data.yaml": data, ...files });
  return compile(folder, { entrypoints: ["mcp/authz/decision", "mcp/authz/visible"], ...options });
}

/** Entries for the settings' `accept`, since stock `opa` keeps no comment. */
export function accepting(code, ...places) {
  return places.map((at) => ({ code, at, reason: "the test needs it so" }));
}
