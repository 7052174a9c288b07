// Holds what the clients saw against what the database kept.
import { sql } from "../support/service.js";

const SHOWN = 10;

/** Resolves to one line for each broken promise. */
export async function objectionsTo(site, ledger) {
  const { url } = site.clusters[0];
  const found = await Promise.all([
    [...new Set(ledger.objections)],
    repeatedEffects(ledger),
    sharedDecisions(ledger),
    rowsAmiss(url, "allow", "id", "allow", ledger.allows),
    rowsAmiss(url, "outcome", "decision", "type = 'outcome'", ledger.outcomes),
    site.brokenChains(ledger.since),
  ]);
  return found.flatMap((lines) => lines.slice(0, SHOWN));
}

function repeatedEffects({ effects }) {
  return [...effects]
    .filter(([, { ran, most }]) => ran > most)
    .map(([intent, { ran, most }]) => `the side effect of ${intent} ran ${ran} times, not at most ${most}`);
}

function sharedDecisions({ allows }) {
  const seen = new Set();
  return allows
    .filter((decisionId) => seen.has(decisionId) || !seen.add(decisionId))
    .map((decisionId) => `the allow ${decisionId} was given twice`);
}

async function rowsAmiss(url, what, column, condition, ids) {
  const amiss = await sql(
    url,
    `SELECT * FROM (
       SELECT seen, (SELECT count(*) FROM octroi.records WHERE ${column} = seen AND ${condition}) AS rows
       FROM unnest($1::uuid[]) seen
     ) counted WHERE rows <> 1`,
    [ids],
  );
  return amiss.map(({ seen, rows }) => `the ${what} ${seen} has ${rows} rows`);
}
