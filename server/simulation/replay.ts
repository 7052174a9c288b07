// Recorded calls, evaluated again by a candidate, each with the clock and the labels that it had.
import { parsePayload } from "../audit/compact.js";
import type { Span } from "../audit/days.js";
import { decisionPages, type ReportEvent } from "../audit/pages.js";
import { loadPayloads } from "../audit/payloads.js";
import { type DecisionBody, effectOfRow, proposedCall, type Scope, type StoredRow } from "../audit/stored.js";
import type { Revision } from "../control/revision.js";
import { evaluateCall, findEntry } from "../decision/evaluate.js";
import { readsLabels } from "../decision/labels.js";
import type { Pipeline } from "../decision/pipeline.js";
import { childOf } from "../decision/query-result.js";
import { simulateQuery } from "../decision/query.js";
import { OctroiError } from "../errors.js";
import { SAMPLE_TOKEN, withSamples } from "../screen/marks.js";
import { allSettledYielding } from "../concurrency/yielding.js";
import { type Replayed, type ReplayReport, replayReporter } from "./replay-report.js";
import { compareCall } from "./compare-call.js";
import { compare, summaryFor } from "./comparison.js";

/** Short, so that the next page is read and live calls are answered while this one is parsed. */
const TURN_MS = 2;

/** Yields its progress after each page, and last of all its report. */
export async function* replay(
  { store: { reports: db }, revisions }: Pipeline,
  scope: Scope,
  candidate: Revision,
  span: Span,
): AsyncGenerator<ReportEvent<ReplayReport>> {
  const pages = await decisionPages(db, scope, span);

  async function readPage(after?: StoredRow): Promise<StoredRow[]> {
    const rows = await pages.read(after);
    return rows.length > 0 ? rows.slice(0, await loadPayloads(db, rows)) : [];
  }

  const reporter = replayReporter(candidate.name);
  /** The bundle that decided the rows in hand. One is loaded at a time, however many the span covers. */
  let decider: { name?: string | null; revision?: Revision } = {};

  async function replayPage(page: StoredRow[]): Promise<void> {
    for (const name of new Set(page.map(({ revision }) => revision))) {
      if (name !== decider.name) {
        decider.revision?.release();
        decider = { name };
        if (name !== null) decider.revision = await revisions.open(db, name).catch(unlessRefused);
      }
      const rows = page.filter(({ revision }) => revision === name);
      const start = (row: StoredRow) => replayRow(decider.revision, candidate, row);
      for (const [index, result] of (await allSettledYielding(rows, start, TURN_MS)).entries()) {
        if (result.status === "rejected") throw result.reason;
        reporter.add(rows[index]!, result.value);
      }
    }
  }

  try {
    let done = 0;
    for (let page = await readPage(); page.length > 0;) {
      const replaying = replayPage(page);
      // A failed read waits for the page in hand, which may be loading a bundle that must be released.
      const [next] = await Promise.all([readPage(page.at(-1)).finally(() => replaying), replaying]);
      done += page.length;
      yield { progress: { done, total: Math.max(pages.total, done) } };
      page = next;
    }
    yield { report: reporter.report() };
  } finally {
    decider.revision?.release();
  }
}

/** A stored bundle is refused once its key is no longer trusted. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof OctroiError) || error.kind === "unavailable") throw error;
}

/** The record has the answer but not all its terms, so the bundle that gave it is asked again. */
async function replayRow(
  decider: Revision | undefined,
  candidate: Revision,
  row: StoredRow,
): Promise<Replayed> {
  const body = JSON.parse(row.body) as DecisionBody;
  if (body.policySaid === "nothing") return "never_judged";
  if (row.payload === null) return "payload_removed";
  if (body.concealed && body.path !== undefined) return "secret_arguments";
  const summary = summaryFor(body.policySaid ?? effectOfRow(row), body.policySaid ? "granted" : row.reason!);
  const [{ path }, now] = [body, Date.parse(body.time)];
  if (path !== undefined) {
    const query = { path, input: childOf(row.payload, "input") };
    const result = decider && (await simulateQuery(decider, query, now));
    return compare({ summary, result }, await simulateQuery(candidate, query, now));
  }

  const payload = parsePayload(row.payload);
  const call = proposedCall(payload)!;
  let comparison;
  if (body.concealed) {
    // A policy may depend on a secret's value, but a denial for holding one is the same for any.
    const sample = withSamples(call, SAMPLE_TOKEN);
    const after = await evaluateCall(candidate, sample, { now, verified: false });
    if (after.reasons[0].code !== "secret_in_arguments") return "secret_arguments";
    comparison = compare({ summary }, after);
  } else {
    if (body.labelsUnread && readsLabels(candidate, findEntry(candidate, call))) return "labels_not_read";
    const facts = {
      now,
      verified: payload.identity?.verified ?? false,
      labels: payload.input?.environment.labels,
    };
    const result = decider && (await evaluateCall(decider, call, facts));
    comparison = await compareCall({ summary, result }, candidate, call, facts);
  }
  return comparison && { ...comparison, arguments: call.action.arguments };
}
