// Recorded calls, evaluated again by a candidate, each with the clock and the labels that it had.
import { parsePayload } from "../audit/compact.js";
import type { Span } from "../audit/days.js";
import { decisionPages, type ReportEvent } from "../audit/pages.js";
import { loadPayloads } from "../audit/payloads.js";
import { type DecisionBody, effectOfRow, proposedCall, type Scope, type StoredRow } from "../audit/stored.js";
import type { Revision } from "../control/revision.js";
import { evaluateCall, findEntry } from "../decision/evaluate.js";
import { readsLabels } from "../decision/labels.js";
import { childOf } from "../decision/query-result.js";
import { simulateQuery } from "../decision/query.js";
import type { PolicyResult } from "../decision/result.js";
import { SAMPLE_TOKEN, withSamples } from "../screen/marks.js";
import type { ArgumentScreener } from "../screen/screener.js";
import type { Database } from "../store/database.js";
import { allSettledYielding } from "../concurrency/yielding.js";
import { type Replayed, type ReplayReport, replayReporter } from "./replay-report.js";
import { changeBetween, type Summary, summary, summaryOf } from "./effect.js";

/** Short, so that the next page is read and live calls are answered while this one is parsed. */
const TURN_MS = 2;

/** Yields its progress after each page, and last of all its report. */
export async function* replay(
  db: Database,
  scope: Scope,
  candidate: Revision,
  span: Span,
  screener: ArgumentScreener,
): AsyncGenerator<ReportEvent<ReplayReport>> {
  const pages = await decisionPages(db, scope, span);

  async function readPage(after?: StoredRow): Promise<StoredRow[]> {
    const rows = await pages.read(after);
    return rows.length > 0 ? rows.slice(0, await loadPayloads(db, rows)) : [];
  }

  const reporter = replayReporter(candidate.name);
  let done = 0;
  for (let page = await readPage(); page.length > 0;) {
    const replaying = allSettledYielding(page, (row) => replayRow(candidate, row, screener), TURN_MS);
    const [next, results] = await Promise.all([readPage(page.at(-1)), replaying]);
    for (const [index, result] of results.entries()) {
      if (result.status === "rejected") throw result.reason;
      reporter.add(page[index]!, result.value);
    }
    done += page.length;
    yield { progress: { done, total: Math.max(pages.total, done) } };
    page = next;
  }
  yield { report: reporter.report() };
}

async function replayRow(candidate: Revision, row: StoredRow, screener: ArgumentScreener): Promise<Replayed> {
  const body = JSON.parse(row.body) as DecisionBody;
  if (body.policySaid === "nothing") return "never_judged";
  if (row.payload === null) return "payload_removed";
  if (body.concealed && body.path !== undefined) return "secret_arguments";
  const before = summary(body.policySaid ?? effectOfRow(row), body.policySaid ? "granted" : row.reason!);
  const [{ path }, now] = [body, Date.parse(body.time)];
  if (path !== undefined)
    return compare(
      before,
      await simulateQuery(candidate, { path, input: childOf(row.payload, "input") }, now),
    );

  const payload = parsePayload(row.payload);
  const call = proposedCall(payload)!;
  if (body.concealed) {
    // A policy may depend on a secret's value, but a denial for holding one is the same for any.
    const sample = withSamples(call, SAMPLE_TOKEN);
    const result = await evaluateCall(candidate, sample, { now, verified: false }, screener);
    const isKnown = result.reasons[0].code === "secret_in_arguments";
    return isKnown ? compare(before, result, call.action.arguments) : "secret_arguments";
  }
  if (body.labelsUnread && readsLabels(candidate, findEntry(candidate, call))) return "labels_not_read";
  const facts = {
    now,
    verified: payload.identity?.verified ?? false,
    labels: payload.input?.environment.labels,
  };
  return compare(before, await evaluateCall(candidate, call, facts, screener), call.action.arguments);
}

function compare(before: Summary, result: PolicyResult, args?: unknown): Replayed {
  const after = summaryOf(result);
  const change = changeBetween(before, after);
  return change ? { change, before, after, arguments: args } : "unchanged";
}
