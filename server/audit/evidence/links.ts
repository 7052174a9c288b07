// Verifies one chain, row by row. It resumes after a fault, so that one change is reported once.
import { hashedFields, rowHash } from "../chain.js";
import type { ChainedRow } from "../export/chains.js";
import { FACETS, type Row } from "../row.js";
import type { FaultDetails, FaultCode, FaultLog, Suspect } from "./faults.js";

export interface ChainState {
  /** The hashes that checkpoints expect, by `seq`. */
  expected: Map<number, string[]>;
  last?: Suspect & { seq: number };
  /** What the next row may link to: more than one hash only after a fault. */
  links: string[];
  /** The first row since the last seal. */
  unsealed?: Suspect;
}

/** These columns are never written empty. An empty one would hash like NULL, so it counts as an edit. */
const NULLABLE = ["decision", ...FACETS, "reason", "revision", "payloadDigest", "seal"] as const;

export function newChain(): ChainState {
  return { expected: new Map(), links: [""] };
}

/** `isGoodSeal` is asked only of a row that has a seal. */
export function followRow(
  state: ChainState,
  row: ChainedRow,
  isGoodSeal: () => boolean,
  faults: FaultLog,
): void {
  const { id, chain, seq, tenant, server } = row;
  const suspect = { id, chain, seq, tenant, server };
  const fields = fieldsOf(row);
  const hashes = state.links.map((previous) => rowHash(previous, fields));
  const [code, details] = linkFault(state, row, hashes) ?? [];
  if (code) faults.add(code, suspect, { after: state.last?.id, ...details });
  if (code === "inserted") return void (state.links = [state.links[0]!, row.hash]);

  state.last = suspect;
  state.links = code ? [row.hash, hashes[0]!] : [row.hash];
  state.unsealed = code ? undefined : (state.unsealed ?? suspect);
  if (row.seal === null || !state.unsealed) return;
  if (!isGoodSeal()) faults.add("bad_seal", state.unsealed, { through: id });
  state.unsealed = undefined;
}

/** A NULL column hashes the same as the absent field that it was written from. */
function fieldsOf(row: ChainedRow): string {
  const { id, type, decision, allow, reason, revision, body } = row;
  const written = { id, type, decision, facets: row, allow, reason, revision, body } as unknown as Row;
  return hashedFields(written, row.chain, row.seq, row.payloadDigest ?? "");
}

function linkFault(
  state: ChainState,
  row: ChainedRow,
  hashes: string[],
): [FaultCode, FaultDetails?] | undefined {
  const missingRows = row.seq - (state.last?.seq ?? 0) - 1;
  if (missingRows < 0) return ["inserted"];
  if (missingRows > 0) return ["removed", { missingRows }];
  if (!hashes.includes(row.hash) || NULLABLE.some((column) => row[column] === "")) return ["edited"];
  return state.expected.get(row.seq)?.some((hash) => hash !== row.hash) ? ["rewritten"] : undefined;
}

export function endChain(chain: string, { expected, last, unsealed }: ChainState, faults: FaultLog): void {
  if (unsealed) faults.add("unsealed", unsealed, { through: last!.id });
  const missingRows = [...expected.keys()].reduce((a, b) => Math.max(a, b), 0) - (last?.seq ?? 0);
  if (missingRows > 0)
    faults.add(last ? "cut_tail" : "missing_chain", last ?? { id: chain, chain }, { missingRows });
}
