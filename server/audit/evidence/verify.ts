// Verifies a record from any source. Its memory grows with the number of chains, not of rows.
import { hash } from "node:crypto";
import { isoTime } from "../../time/clock.js";
import type { Head } from "../chain.js";
import { dayOf, type Span } from "../days.js";
import type { ChainedRow } from "../export/chains.js";
import { timeOfId } from "../id.js";
import type { AuditKey } from "../key.js";
import { covers, type Removal, removalFields } from "../retention/removal.js";
import { isBound, isInScope, type Scope } from "../stored.js";
import { type Checkpoint, checkpointFields } from "./checkpoint.js";
import { type RecordFault, type FaultLog, faultLog } from "./faults.js";
import { type ChainState, endChain, followRow, newChain } from "./links.js";
import { type SignatureCheck, signatureCheck } from "./signature.js";

/** What the rows are checked against. It is gathered first, so it never names a row newer than those read. */
export interface Evidence {
  checkpoints: Checkpoint[];
  removals: Removal[];
  /** Chain ends that the verifying replica remembers writing. */
  heads?: Head[];
}

export interface Inquiry {
  /** Without it, no seal or signature is checked. */
  key?: AuditKey;
  /** Every day that overlaps it is verified whole. */
  span: Span;
  scope?: Scope;
}

export interface Verification {
  intact: boolean;
  rows: number;
  /** The times of the oldest and the newest row. */
  from?: string;
  to?: string;
  removedPayloads: number;
  sealsChecked: boolean;
  /** Absent for a bound reader. */
  chains?: number;
  faultCount: number;
  faults: RecordFault[];
}

/** Each chain's rows must come in order. Chains may be interleaved. */
export async function verifyRows(
  pages: AsyncIterable<ChainedRow[]>,
  evidence: Evidence,
  { key, span, scope = {} }: Inquiry,
): Promise<Verification> {
  const faults = faultLog(scope);
  const isSigned = signatureCheck(key, faults);
  const isInSpan = (id: string): boolean =>
    timeOfId(id) >= dayOf(span.since) && dayOf(timeOfId(id)) < span.until;
  const chains = expectedChains(evidence, isInSpan, isSigned, faults);
  const seen = { rows: 0, removedPayloads: 0, from: Infinity, to: -Infinity };

  for await (const rows of pages) {
    for (const row of rows.filter(({ id }) => isInSpan(id))) {
      followRow(stateOf(chains, row.chain), row, () => isSigned(row, row.seal!, "seal", [row.hash]), faults);
      checkPayload(row, isSigned, faults);
      if (!isInScope(scope, row)) continue;
      seen.rows++;
      if (row.removal) seen.removedPayloads++;
      seen.from = Math.min(seen.from, timeOfId(row.id));
      seen.to = Math.max(seen.to, timeOfId(row.id));
    }
  }
  for (const [chain, state] of chains) endChain(chain, state, faults);

  const summary = faults.summary();
  return {
    intact: summary.faultCount === 0,
    ...seen,
    from: seen.rows > 0 ? isoTime(seen.from) : undefined,
    to: seen.rows > 0 ? isoTime(seen.to) : undefined,
    sealsChecked: key !== undefined,
    chains: isBound(scope) ? undefined : chains.size,
    ...summary,
  };
}

function stateOf(chains: Map<string, ChainState>, chain: string): ChainState {
  if (!chains.has(chain)) chains.set(chain, newChain());
  return chains.get(chain)!;
}

/** The chains that checkpoints name, except those that a recorded prune dropped. */
function expectedChains(
  { checkpoints, removals, heads = [] }: Evidence,
  isInSpan: (id: string) => boolean,
  isSigned: SignatureCheck,
  faults: FaultLog,
): Map<string, ChainState> {
  const isGenuine = (statement: Checkpoint | Removal): boolean => {
    const good =
      "heads" in statement
        ? isSigned(statement, statement.signature, "checkpoint", checkpointFields(statement))
        : isSigned(statement, statement.signature, "removal", removalFields(statement));
    if (!good) faults.add("bad_signature", statement);
    return good;
  };
  const prunes = removals.filter(({ name }) => name === "record.prune").filter(isGenuine);
  const prunedBefore = prunes.reduce((latest, { before }) => Math.max(latest, Date.parse(before)), 0);

  const chains = new Map<string, ChainState>();
  for (const { chain, seq, hash } of checkpoints
    .filter(isGenuine)
    .flatMap((it) => it.heads)
    .concat(heads)) {
    if (!isInSpan(chain) || timeOfId(chain) < prunedBefore) continue;
    const { expected } = stateOf(chains, chain);
    expected.set(seq, [...new Set(expected.get(seq)).add(hash)]);
  }
  return chains;
}

function checkPayload(row: ChainedRow, isSigned: SignatureCheck, faults: FaultLog): void {
  const { payload, payloadDigest, removal } = row;
  if (payload !== null) {
    if (hash("sha256", payload) !== payloadDigest) faults.add("payload_edited", row);
  } else if (payloadDigest !== null) {
    const isAccountedFor =
      removal &&
      covers(removal, row) &&
      isSigned(removal, removal.signature, "removal", removalFields(removal));
    if (!isAccountedFor) faults.add("payload_missing", row);
  }
}
