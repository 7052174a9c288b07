// Announces approvals to a URL, signed as Standard Webhooks and retried.
import { createHmac } from "node:crypto";
import type { Logger } from "pino";
import { outboundFetch } from "../../clients/common/outbound.js";
import { messageOf } from "../errors.js";
import type { Queryable } from "../store/database.js";
import { type Approval, APPROVAL_COLUMNS, approvalUrl, approvalView } from "./approvals.js";
import { slackMessage } from "./slack.js";

export interface Webhook {
  url: string;
  /** The bytes that its `whsec_` form stands for. */
  secret?: Buffer;
  format: "json" | "slack";
  /** For the link to each request. */
  publicUrl?: string;
}

const TIMEOUT_MS = 5000;
const BATCH = 20;

/** Sends each announcement that is due. The schedule is in the database, so any replica carries on after a crash. */
export async function announceApprovals(
  db: Queryable,
  webhook: Webhook,
  now: number,
  log: Logger,
): Promise<void> {
  // Selecting one postpones its next try: by a second at first, then twice as long each time, up to five minutes.
  const due = await db.query<Approval>(
    `UPDATE octroi.approvals SET announce_attempts = announce_attempts + 1,
       announce_at = $1::timestamptz + least(2 ^ least(announce_attempts, 9), 300) * interval '1 second'
     WHERE id IN (
       SELECT id FROM octroi.approvals WHERE status = 'pending' AND announce_at <= $1 AND expires_at > $1
       ORDER BY id LIMIT ${BATCH} FOR UPDATE SKIP LOCKED)
     RETURNING ${APPROVAL_COLUMNS}`,
    [new Date(now)],
  );
  await Promise.all(
    due.map(async (approval) => {
      try {
        await deliver(webhook, approval, now);
        await db.query("UPDATE octroi.approvals SET announce_at = NULL WHERE id = $1", [approval.id]);
      } catch (error) {
        log.warn(
          { approval: approval.id, error: messageOf(error) },
          "the approval webhook failed and will be retried",
        );
      }
    }),
  );
}

async function deliver(webhook: Webhook, stored: Approval, now: number): Promise<void> {
  const { id } = stored;
  const approval = { ...approvalView(stored, now), url: approvalUrl(webhook.publicUrl, id) };
  const body = JSON.stringify(
    webhook.format === "slack" ? slackMessage(approval) : { type: "approval.requested", approval },
  );
  const timestamp = String(Math.floor(now / 1000));
  const mac = webhook.secret && createHmac("sha256", webhook.secret).update(`${id}.${timestamp}.${body}`);
  const response = await outboundFetch(webhook.url, {
    method: "POST",
    body,
    headers: {
      "content-type": "application/json",
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      ...(mac && { "webhook-signature": `v1,${mac.digest("base64")}` }),
    },
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}
