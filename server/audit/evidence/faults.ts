import { isBound, isInScope, type Scope } from "../stored.js";

const MESSAGES = {
  edited: "this row does not match its hash: it was edited or moved, or the row before it was rewritten",
  removed: "rows are missing from the chain just before this one",
  inserted: "another row has this row's position in the chain",
  bad_seal: "the seal on this row's commit is not the audit key's: rows were rewritten or inserted",
  unsealed: "no seal covers this row: it was inserted, or the rows after it were removed",
  payload_edited: "this row's payload is not the one that was recorded",
  payload_missing: "this row's payload is gone, and no recorded erasure or expiry accounts for it",
  rewritten: "a checkpoint has another hash for this row: it or an earlier one was rewritten",
  cut_tail: "the chain ends at this row, but later rows are known to have been written",
  missing_chain: "the chain that began with this row is gone, and no recorded prune accounts for it",
  bad_signature: "this checkpoint or admin event was not signed with the audit key",
  unknown_key:
    "this was sealed with an audit key that is not configured, and other rows may be too: if it is a former key, add it to OCTROI_FORMER_AUDIT_KEYS; if not, they are forged",
  out_of_scope:
    "the record has a fault outside the rows that you can see; one of its rows may have been removed",
};

export type FaultCode = keyof typeof MESSAGES;

export interface Suspect {
  id: string;
  chain?: string;
  seq?: number;
  tenant?: string | null;
  server?: string | null;
}

export interface FaultDetails {
  /** The row before it in its chain. */
  after?: string;
  /** The last row that is in doubt. */
  through?: string;
  missingRows?: number;
  keyId?: string;
}

export interface RecordFault extends FaultDetails, Partial<Pick<Suspect, "id" | "chain" | "seq">> {
  code: FaultCode;
  message: string;
}

export interface FaultLog {
  add(code: FaultCode, row: Suspect, details?: FaultDetails): void;
  /** The earliest few, and how many there are in all. */
  summary(): { faultCount: number; faults: RecordFault[] };
}

const MAX_LISTED = 20;

/** A bound reader learns of its own rows' faults, and only whether there are others. */
export function faultLog(scope: Scope): FaultLog {
  const earliest: (RecordFault & { id: string })[] = [];
  let count = 0;
  let anyHidden = false;
  return {
    add(code, { id, chain, seq, tenant = null, server = null }, details) {
      if (!isInScope(scope, { tenant, server })) return void (anyHidden = true);
      count++;
      const where = isBound(scope) ? { keyId: details?.keyId } : { chain, seq, ...details };
      earliest.splice(earliest.findLastIndex((fault) => fault.id <= id) + 1, 0, {
        id,
        code,
        message: MESSAGES[code],
        ...where,
      });
      earliest.splice(MAX_LISTED);
    },
    summary() {
      const hidden: RecordFault[] = anyHidden
        ? [{ code: "out_of_scope", message: MESSAGES.out_of_scope }]
        : [];
      return { faultCount: count + hidden.length, faults: [...earliest, ...hidden] };
    },
  };
}
