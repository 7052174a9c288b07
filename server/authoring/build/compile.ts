// Runs `opa` to compile and test a plain folder of Rego and data.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { shippedPath } from "../../paths.js";
import { modulesOf, readArchive, type BundleFiles } from "../../bundle/archive.js";
import { checkRevision } from "../../bundle/revision.js";
import { sourceOf, withCopy } from "./folder.js";
import { runOpa } from "./opa.js";

/** The rules that the service reads. Each is an entrypoint of a policy that defines it. */
const SERVICE_RULES = ["mcp/authz/decision", "mcp/authz/allow", "mcp/authz/visible"];
/** The largest bundle that can be built, unpacked. */
export const MOST_BYTES = 2 ** 30;

const SKIP_TESTS = ["--ignore", "*_test.rego"];
const DOES_NOT_COMPILE = { code: "invalid_policy", message: "the policy does not compile" } as const;
const LACKS_ENTRYPOINT = {
  code: "invalid_policy",
  message:
    "the policy does not compile. It needs `allow` or `decision` in the package mcp.authz, or an --entrypoint",
} as const;

export interface CompileOptions {
  revision?: string;
  /** Besides the service's rules and those annotated `entrypoint: true`. */
  entrypoints?: string[];
}

export async function compileBundle(folder: string, options: CompileOptions = {}): Promise<BundleFiles> {
  const revision = options.revision === undefined ? [] : ["--revision", checkRevision(options.revision)];
  return withCopy(new Map(), async (scratch) => {
    const output = join(scratch, "bundle.tar.gz");
    const build = [
      ...["build", "--bundle", ".", "--output", output, ...revision],
      ...["--capabilities", shippedPath("bundles/capabilities.json"), ...SKIP_TESTS],
    ];
    function buildWasm(rules: string[]): Promise<string> {
      const entrypoints = [...new Set([...rules, ...(options.entrypoints ?? [])])];
      const args = [...build, "--target", "wasm", ...entrypoints.flatMap((rule) => ["--entrypoint", rule])];
      return runOpa(folder, args, entrypoints.length > 0 ? DOES_NOT_COMPILE : LACKS_ENTRYPOINT);
    }
    // `opa` refuses an undefined entrypoint with no code to tell it by. A plain build shows which rules are defined.
    await buildWasm(SERVICE_RULES).catch(async () => {
      await runOpa(folder, build, DOES_NOT_COMPILE);
      await buildWasm(await serviceRulesIn(output));
    });
    return readArchive(await readFile(output), MOST_BYTES);
  });
}

/**
 * Replaces the modules that `opa` wrote with the original sources. `opa` removes the entrypoints' rules from them,
 * and drops comments at random, so the same folder would not always give the same digest.
 */
export async function withSources(compiled: BundleFiles, folder: string): Promise<BundleFiles> {
  const files = new Map(compiled);
  for (const name of modulesOf(compiled).keys()) {
    // A hidden file or folder at the top loses its dot in the archive.
    const bytes = await readFile(join(folder, name)).catch(() => readFile(join(folder, `.${name}`)));
    files.set(name, Buffer.from(sourceOf(bytes)));
  }
  return files;
}

/** Runs the folder's Rego tests, if it has any. */
export async function testBundle(folder: string): Promise<void> {
  const args = ["test", "--bundle", ".", "--exit-zero-on-skipped"];
  await runOpa(folder, args, { code: "tests_failed", message: "the policy's tests fail" });
}

async function serviceRulesIn(archive: string): Promise<string[]> {
  const args = ["deps", "--format", "json", "--bundle", archive, "data.mcp.authz"];
  const output = await runOpa(".", args, DOES_NOT_COMPILE);
  const { virtual } = JSON.parse(output) as { virtual?: { value: unknown }[][] };
  const paths = (virtual ?? []).map((ref) => ref.slice(1).map(({ value }) => value));
  // A rule counts if it defines the entrypoint, a part of it, or a document that holds it.
  return SERVICE_RULES.filter((rule) =>
    paths.some((path) => rule.split("/").every((key, depth) => key === (path[depth] ?? key))),
  );
}
