import { generateKeyPairSync } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Bundle, type Diff, diffBundles } from "../../../analysis/diff/diff.js";
import { buildBundle } from "../../../authoring/build/build.js";
import { MOST_BYTES } from "../../../authoring/build/compile.js";
import { readPolicyFolder } from "../../../authoring/build/folder.js";
import { fieldsOfCall, toYaml } from "../../../authoring/cases/recorded.js";
import { readArchive } from "../../../bundle/archive.js";
import { partsOf } from "../../../bundle/verify.js";
import { messageOf } from "../../../errors.js";
import { type Output, print, printWarnings } from "../../output.js";
import { requestService } from "../../service.js";
import { diffLines, diffMarkdown } from "./diff-text.js";

export interface DiffFlags extends Output {
  active?: boolean;
  failOnWidening?: boolean;
  format?: "text" | "markdown";
  case?: boolean;
}

export async function diffPolicy(paths: string[], flags: DiffFlags): Promise<void> {
  if (paths.length !== (flags.active ? 1 : 2))
    throw new Error("name two policies, as in `policy diff OLD NEW` or `policy diff --active NEW`");
  const [old, next] = await Promise.all([flags.active ? undefined : paths[0], paths.at(-1)].map(readBundle));
  const diff = await diffBundles(old!, next!);
  const title = `Compared with ${flags.active ? "the active bundle" : paths[0]}`;
  print(flags, diff, () => {
    if (flags.case) return casesOf(diff);
    return flags.format === "markdown" ? diffMarkdown(diff) : diffLines(title, diff);
  });
  if (flags.failOnWidening && diff.widened.length + diff.unjudged.length > 0) process.exitCode = 1;
}

/** With no path, the active one. No real call is decided with it, so its signature is not checked. */
async function readBundle(path: string | undefined): Promise<Bundle> {
  try {
    return partsOf(await readArchive(await archiveOf(path), MOST_BYTES));
  } catch (error) {
    throw new Error(`${path ?? "the active bundle"}: ${messageOf(error)}`);
  }
}

async function archiveOf(path: string | undefined): Promise<Buffer> {
  if (path === undefined) return buffer(await requestService("GET", "/v1/bundles/active"));
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new Error("there is no such folder or bundle");
  if (!found.isDirectory()) return readFile(path);
  const { privateKey } = generateKeyPairSync("ed25519");
  return (await buildBundle(await readPolicyFolder(path), privateKey, { regoTests: false })).archive;
}

function casesOf({ widened, narrowed, unjudged }: Diff): string[] {
  const changes = [...widened, ...narrowed];
  printWarnings([
    ...changes.flatMap(({ about, what, example }) => (example ? [] : `no case shows ${about}: ${what}`)),
    ...unjudged.map(({ about, what }) => `can't judge ${about}: ${what}`),
  ]);
  const cases = changes.flatMap(({ about, what, example }) => {
    if (!example) return [];
    const { call, after, labels, time } = example;
    return { name: `${about}: ${what}`, expect: after, ...fieldsOfCall(call), labels, time };
  });
  return cases.length > 0 ? toYaml({ cases }).trimEnd().split("\n") : [];
}
