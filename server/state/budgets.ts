// Amounts are added as SQL numerics, so that 0.1 and 0.2 fit a budget of 0.3.
import type { Queryable } from "../store/database.js";

export interface Charge {
  /** A digest of the subject, the grant and what is counted. */
  budget: string;
  amount: number;
  max: number;
  windowMs: number;
}

export interface Quote extends Charge {
  fits: boolean;
  /** The end of the current window, or of the one that this charge would start. */
  endsAt: Date;
}

export async function quoteCharge(tx: Queryable, charge: Charge, now: number): Promise<Quote> {
  const [open] = await tx.query<Pick<Quote, "fits" | "endsAt">>(
    `SELECT used + $2::numeric <= $3::numeric AS fits, expires_at AS "endsAt"
     FROM octroi.budgets WHERE budget = $1 AND expires_at > $4`,
    [charge.budget, String(charge.amount), String(charge.max), new Date(now)],
  );
  return { ...charge, fits: charge.amount <= charge.max, endsAt: new Date(now + charge.windowMs), ...open };
}

export async function spend(tx: Queryable, { budget, amount, endsAt }: Quote): Promise<void> {
  await tx.query(
    `INSERT INTO octroi.budgets VALUES ($1, $2::numeric, $3) ON CONFLICT (budget) DO UPDATE
     SET used = excluded.used + CASE WHEN budgets.expires_at = $3 THEN budgets.used ELSE 0 END, expires_at = $3`,
    [budget, String(amount), endsAt],
  );
}
