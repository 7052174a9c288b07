import { type Command, Option } from "commander";
import { actorName } from "../../../audit/admin-events.js";
import type { AdminEventView } from "../../../audit/search/admin-events.js";
import type { FoundDecision, Page } from "../../../audit/search/search.js";
import type { DecisionView } from "../../../audit/view.js";
import type { Serialized } from "../../../json/raw.js";
import { type Output, print, printWarnings, table } from "../../output.js";
import { callService, serviceCommand, servicePath } from "../../service.js";
import { decisionTable, describeDecision } from "./describe.js";
import { count, type Query, withFilters, withSpan } from "./options.js";

type Listing = Output & { limit: number; cursor?: string };
type Listed = Record<"decisions" | "acts", unknown[]> & Pick<Page, "next" | "hint">;

const MAX_PAGE = 1000;

export function addSearchCommands(audit: Command): void {
  const search = serviceCommand(
    audit,
    "search",
    "Find decisions, newest first",
    "--subject u-17 --allow false --since 7d",
  );
  withPaging(withFilters(search), 50).action((options: Listing) => listDecisions(options, {}));

  serviceCommand(audit, "show <id>", "Show one decision in full, with its outcome", "ID")
    .addOption(new Option("--case", "print it as an item for a *.cases.yaml file").conflicts("json"))
    .action(showDecision);

  const timeline = serviceCommand(
    audit,
    "timeline <session>",
    "Show a session's calls in the order they arrived",
    "s-1",
  ).option("--tenant <tenant>", "within this tenant");
  withPaging(withSpan(timeline), 1000).action((session: string, options: Listing) =>
    listDecisions(options, { session, order: "arrival" }),
  );

  const acts = serviceCommand(audit, "acts", "List admin events, newest first", "--name bundle.push")
    .option("--name <name>", "such as bundle.push, token.create or block.add")
    .option("--tenant <tenant>", "within this tenant");
  withPaging(withSpan(acts), 50).action(listAdminEvents);
}

function withPaging(command: Command, limit: number): Command {
  return command
    .option("--limit <count>", "how many to show", count, limit)
    .option("--cursor <cursor>", "go on from an earlier list");
}

async function showDecision(id: string, options: Output & { case?: boolean }): Promise<void> {
  const decision = await callService<DecisionView>("GET", servicePath`/v1/decisions/${id}`);
  if (!options.case) return print(options, decision, () => describeDecision(decision));
  const { caseOfDecision } = await import("../../../authoring/cases/recorded.js");
  print(options, decision, () => caseOfDecision(decision).trimEnd().split("\n"));
}

async function listDecisions({ json, ...options }: Listing, more: Query): Promise<void> {
  const { items, next } = await collect<Serialized<FoundDecision>>("decisions", {
    ...options,
    ...more,
    brief: !json,
  });
  print({ json }, { decisions: items, next }, () => [...decisionTable(items), ...howToGoOn(next)]);
}

async function listAdminEvents({ json, ...options }: Listing): Promise<void> {
  const { items, next } = await collect<AdminEventView>("acts", options);
  const lines = table(items, "No admin event matches.", {
    TIME: (it) => it.time,
    ACT: (it) => it.name,
    BY: (it) => actorName(it.caller),
    TENANT: (it) => it.tenant,
    CONCERNS: (it) => it.revision ?? it.decisionId,
    DETAILS: (it) => JSON.stringify(it.details && { ...it.details, signature: undefined }),
  });
  print({ json }, { acts: items, next }, () => [...lines, ...howToGoOn(next)]);
}

/** A page may be short, so this asks until it has `limit` items or there are no more. */
async function collect<Item>(
  name: "decisions" | "acts",
  { limit, cursor, ...filters }: Omit<Listing, "json"> & { brief?: boolean },
): Promise<{ items: Item[]; next?: string }> {
  const items: Item[] = [];
  let hint: string | undefined;
  do {
    const query = { ...filters, cursor, limit: Math.min(limit - items.length, MAX_PAGE) };
    const page = await callService<Listed>("GET", `/v1/${name}`, { query });
    if (items.length === 0) hint = page.hint;
    items.push(...(page[name] as Item[]));
    cursor = page.next;
  } while (cursor && items.length < limit);
  if (hint) printWarnings([hint]);
  return { items, next: cursor };
}

function howToGoOn(next: string | undefined): string[] {
  return next ? [`There may be more: add --cursor ${next}`] : [];
}
