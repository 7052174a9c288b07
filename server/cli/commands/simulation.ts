// The commands that show what a bundle would change.
import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import type { Changes, ReplayReport } from "../../simulation/replay-report.js";
import type { ShadowReport } from "../../simulation/shadow-report.js";
import { type Output, print, table } from "../output.js";
import { readReport } from "../progress.js";
import { callService, requestService, serviceCommand } from "../service.js";

interface ReplayOptions extends Output {
  since: string;
  until?: string;
  failOnChange?: boolean;
  ignoreUnknown?: boolean;
}

export function addSimulationCommands(bundle: Command): void {
  serviceCommand(
    bundle,
    "replay <file>",
    "Show what a signed bundle would have decided differently",
    "policy.tar.gz --since 7d --fail-on-change",
  )
    .option("--since <when>", "an age such as 7d, a day, or RFC 3339", "7d")
    .option("--until <when>", "the same (default: now)")
    .option(
      "--fail-on-change",
      "exit 1 if any call gets another answer or other terms, or if that is unknown",
    )
    .option("--ignore-unknown", "with --fail-on-change, pass over the calls that can't be compared")
    .action(replay);

  serviceCommand(bundle, "shadow [revision]", "Show where the shadow bundle disagrees with the active one")
    .option("--limit <count>", "how many disagreements to list", "50")
    .option("--cursor <next>", "go on from an earlier page")
    .action(shadow);
}

async function replay(file: string, options: ReplayOptions): Promise<void> {
  const query = { since: options.since, until: options.until };
  const response = await requestService("POST", "/v1/replay", { query, body: await readFile(file) });
  const report = await readReport<ReplayReport>(response);
  print(options, report, () => describeReplay(report));
  const unknown = options.ignoreUnknown ? 0 : report.unknown.count;
  if (options.failOnChange && (report.unchanged < report.replayed || unknown > 0)) process.exitCode = 1;
}

function describeReplay(report: ReplayReport): string[] {
  const { revision, replayed, unchanged, newlyAllowed, newlyDenied, changedTerms, unknown, skipped } = report;
  return [
    `Replayed ${replayed} calls through ${revision}: ${unchanged} unchanged, ${newlyAllowed.count} newly allowed, ${newlyDenied.count} newly denied, ${changedTerms.count} on other terms.`,
    ...skipped.map(({ count, message }) => `Could not replay ${count}: ${message}.`),
    ...describeChanges("Newly allowed", newlyAllowed),
    ...describeChanges("Newly denied", newlyDenied),
    ...describeChanges("On other terms", changedTerms),
    ...describeChanges("Unknown", unknown),
  ];
}

function describeChanges(title: string, { count, byTool, bySubject, byReason, examples }: Changes): string[] {
  if (count === 0) return [];
  const ranked = (ranking: Changes["byTool"]): string =>
    ranking.map((it) => `${it.value} (${it.count})`).join(", ");
  const rows = table(examples, "", {
    DECISION: (it) => it.decisionId,
    SUBJECT: (it) => it.subject,
    TOOL: (it) => it.tool,
    CHANGE: (it) => it.cause ?? it.changedTerms?.join(", ") ?? `${it.before.reason} -> ${it.after.reason}`,
    ARGUMENTS: (it) => it.arguments,
  });
  const lines = [
    `by tool:    ${ranked(byTool)}`,
    `by subject: ${ranked(bySubject)}`,
    `by reason:  ${ranked(byReason)}`,
    ...rows,
  ];
  return ["", `${title}: ${count}`, ...lines.map((line) => `  ${line}`)];
}

async function shadow(
  revision: string | undefined,
  { json, ...query }: Output & { limit: string; cursor?: string },
): Promise<void> {
  const report = await callService<ShadowReport>("GET", "/v1/shadow", { query: { revision, ...query } });
  const { counts, disagreements, next } = report;
  print({ json }, report, () => {
    if (report.revision === null)
      return "No bundle is the shadow: push one with `octroi bundle push --shadow`.";
    const totals =
      counts &&
      `: ${counts.agreed} agreed, ${counts.newlyAllowed} newly allowed, ${counts.newlyDenied} newly denied, ${counts.shed} shed, ${counts.changedTerms} on other terms, ${counts.unknown} unknown`;
    const rows = table(disagreements, "No disagreement.", {
      DECISION: (it) => it.decisionId,
      SUBJECT: (it) => it.subject,
      SERVER: (it) => it.server,
      TOOL: (it) => it.tool,
      ACTIVE: (it) => it.active.reason,
      SHADOW: (it) => (it.cause ? `unknown: ${it.cause}` : it.shadow.reason),
      "OTHER TERMS": (it) => it.changedTerms?.join(", "),
    });
    return [`Shadow ${report.revision}${totals ?? ""}`, ...rows, ...(next ? [`More: --cursor ${next}`] : [])];
  });
}
