// The commands that change which bundle a service runs.
import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import type { RevisionDiff } from "../../analysis/diff/thread.js";
import type { BundleList } from "../../control/bundle-list.js";
import type { Rolled } from "../../control/rollout.js";
import { messageOf } from "../../errors.js";
import { type Output, print, printWarnings, table } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";
import { diffLines } from "./policy/diff-text.js";

const MOST_SHOWN = 10;

export function addRolloutCommands(bundle: Command): void {
  serviceCommand(bundle, "push <file>", "Verify, store and activate a signed bundle", "policy.tar.gz")
    .option("--shadow", "evaluate it beside the active bundle, changing no answer")
    .action(async (file: string, options: Output & { shadow?: boolean }) => {
      const request = { body: await readFile(file), query: { mode: options.shadow ? "shadow" : undefined } };
      await report(options, await callService("POST", "/v1/bundles", request), options.shadow);
    });

  serviceCommand(bundle, "list", "Show who pushed what, and what each replica runs").action(list);

  serviceCommand(
    bundle,
    "activate <revision>",
    "Activate a stored bundle, such as the shadow",
    "v1.4.0",
  ).action(async (revision: string, options: Output) =>
    report(options, await callService("POST", servicePath`/v1/bundles/${revision}/activate`)),
  );

  serviceCommand(bundle, "rollback", "Return to the bundle that was active before").action(
    async (options: Output) => report(options, await callService("POST", "/v1/bundles/rollback")),
  );

  serviceCommand(bundle, "unshadow", "Stop the shadow bundle").action(async (options: Output) => {
    await callService("DELETE", "/v1/shadow");
    print(options, { shadow: null }, () => "No bundle is the shadow now.");
  });
}

async function report(options: Output, rolled: Rolled, isShadow = false): Promise<void> {
  const { revision, changed, newSignature, keyId } = rolled;
  printWarnings(rolled.warnings);
  const state = changed ? `now ${isShadow ? "the shadow" : "active"}` : "running already";
  // The change is made, so that is said at once, however long the comparison takes.
  if (!options.json)
    print({}, rolled, () => `${revision} is ${newSignature ? `now signed by the key ${keyId}` : state}.`);
  const diff = changed ? await diffOf(revision) : undefined;
  if (options.json || diff)
    print(options, { ...rolled, diff }, () => diffLines(`Compared with ${diff!.from}`, diff!, MOST_SHOWN));
}

async function diffOf(revision: string): Promise<RevisionDiff | undefined> {
  try {
    return await callService<RevisionDiff>("GET", servicePath`/v1/bundles/${revision}/diff`);
  } catch (error) {
    if ((error as { code?: string }).code !== "nothing_behind")
      printWarnings([`what changed is not known: ${messageOf(error)}`]);
  }
}

async function list(options: Output): Promise<void> {
  const listed = await callService<BundleList>("GET", "/v1/bundles");
  const states = ["active", "shadow", "pruned"] as const;
  print(options, listed, () => [
    ...table(listed.bundles, "No bundle has been pushed.", {
      REVISION: (it) => it.revision,
      STATE: (it) => states.find((state) => it[state]),
      "PUSHED BY": (it) => it.pushedBy,
      "PUSHED AT": (it) => it.pushedAt,
      KEY: (it) => it.keyId,
    }),
    "",
    ...table(listed.replicas, "No replica is running.", {
      REPLICA: (it) => it.name,
      RUNS: (it) => it.revision,
      SHADOW: (it) => it.shadow,
      SEEN: (it) => it.seenAt,
    }),
  ]);
}
