// Follows one chain, row by row. After a fault it picks the chain up again, so that one change is one fault.
import { hashedFields, rowHash } from "../chain.js";
import type { ChainedRow } from "../export/chains.js";
import { FACETS, type Row } from "../row.js";
import type { Clues, FaultCode, FaultLog, Suspect } from "./faults.js";

export interface ChainState {
  /** The hashes that checkpoints give for places in the chain. */
  expected: Map<number, string[]>;
  last?: Suspect & { seq: number };
  /** What the next row may link to: more than one hash only after a fault. */
  links: string[];
  /** The first row since the last seal. */
  unsealed?: Suspect;
}

/** An empty text hashes as NULL does, but is never written. */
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
  const [code, clues] = linkFault(state, row, hashes) ?? [];
  if (code) faults.add(code, suspect, { after: state.last?.id, ...clues });
  if (code === "inserted") return void (state.links = [state.links[0]!, row.hash]);

  state.last = suspect;
  state.links = code ? [row.hash, hashes[0]!] : [row.hash];
  state.unsealed = code ? undefined : (state.unsealed ?? suspect);
  if (row.seal === null || !state.unsealed) return;
  if (!isGoodSeal()) faults.add("bad_seal", state.unsealed, { through: id });
  state.unsealed = undefined;
}

/** A stored NULL is joined as the absent field that it was written for. */
function fieldsOf(row: ChainedRow): string {
  const { id, type, decision, allow, reason, revision, body } = row;
  const written = { id, type, decision, facets: row, allow, reason, revision, body } as unknown as Row;
  return hashedFields(written, row.chain, row.seq, row.payloadDigest ?? "");
}

function linkFault(state: ChainState, row: ChainedRow, hashes: string[]): [FaultCode, Clues?] | undefined {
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
