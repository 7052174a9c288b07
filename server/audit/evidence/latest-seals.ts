import { OctroiError } from "../../errors.js";
import type { Queryable } from "../../store/database.js";
import type { AuditKey } from "../key.js";
import { keyIdOf } from "./signature.js";

const LATEST_SEALS = 100;

/** Keeps a replica with the wrong key from adding to the record, which no one key would then verify. */
export async function checkLatestSeals(db: Queryable, key: AuditKey, lostIds: string[]): Promise<void> {
  if ((await db.query("SELECT 1 WHERE to_regclass('octroi.records') IS NULL")).length > 0) return;
  const latest = await db.query<{ seal: string }>(
    `SELECT seal FROM octroi.records WHERE seal IS NOT NULL ORDER BY id DESC LIMIT ${LATEST_SEALS}`,
  );
  const ids = new Set(latest.flatMap(({ seal }) => keyIdOf(seal) ?? []));
  const missing = [...ids].filter((id) => !key.find(id) && !lostIds.includes(id));
  if (missing.length === 0) return;
  throw new OctroiError(
    "invalid_settings",
    `the record's latest rows were sealed with an audit key that this replica lacks (id ${missing.join(", ")}): ` +
      "put it in OCTROI_AUDIT_KEY or OCTROI_FORMER_AUDIT_KEYS. A service that was given none kept its own in " +
      "audit.key, in its data folder. If it is lost, give every replica one new OCTROI_AUDIT_KEY and " +
      `OCTROI_LOST_AUDIT_KEYS=${[...lostIds, ...missing].join()}; the old rows stay, but their seals can't be verified`,
  );
}
