import { setTimeout as sleep } from "node:timers/promises";
import { denial, denialFor } from "../answers.js";
import { hasExpired } from "../expiry.js";
import type { DecideRequest, Decision } from "../messages.js";
import { UnresolvedPath } from "./links.js";
import type { EnforcerOptions } from "./options.js";
import { release } from "./outcome.js";
import { withRealPaths } from "./resolve.js";

const FIRST_POLL_MS = 200;
const LONGEST_POLL_MS = 3000;
const EXPIRED = denial("expired", "the decision expired before the call could start");

export interface Attempt {
  signal?: AbortSignal;
  /**
   * Adds the facts that may change during a wait for approval. It runs before each request.
   * If it sets `environment.resolved`, the service is not asked for the call's paths.
   */
  refresh?: (request: DecideRequest) => Promise<DecideRequest>;
}

/** Resolves to an allow that can be used now, or to a deny. It never rejects. */
export async function authorize(
  options: EnforcerOptions,
  request: DecideRequest,
  attempt: Attempt = {},
): Promise<Decision> {
  const decision = await waitForApproval(options, request, attempt).catch((error) =>
    error instanceof UnresolvedPath ? denial("invalid_target", error.message) : denialFor(error),
  );
  if (!decision.allow || !(attempt.signal?.aborted || hasExpired(decision))) return decision;
  await release(options, decision);
  return { ...EXPIRED, decisionId: decision.decisionId };
}

async function waitForApproval(options: EnforcerOptions, request: DecideRequest, attempt: Attempt) {
  const { signal, refresh } = attempt;
  const deadline = Date.now() + (options.approvalWaitMs ?? 0);
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
    const current = await withDiskFacts(options, refresh ? await refresh(request) : request);
    signal?.throwIfAborted();
    const decision = await options.client.decide(current);
    const left = deadline - Date.now();
    if (decision.allow || decision.approval?.status !== "pending" || left <= 0) return decision;
    await sleep(Math.min(pause, left), undefined, { signal });
  }
}

/** It runs before each request, because a link may change during a wait for approval. */
async function withDiskFacts({ client, resolveLinks = true }: EnforcerOptions, request: DecideRequest) {
  if (!resolveLinks) return request;
  const names = resolveLinks === true ? [] : resolveLinks;
  const isResolved = request.environment?.resolved && !names.some((name) => request.action.arguments?.[name]);
  return isResolved ? request : withRealPaths(client, request, names);
}

/** A deny in words for the model. The cause of `unavailable` is left out, since it names the service's address. */
export function explainDenial({ decisionId, reasons, approval, retryAt }: Decision): string {
  const { code, message } = reasons[0]!;
  const sentences = [
    `Denied (${code}): ${code === "unavailable" ? "no decision could be had, so nothing was run" : message.replace(/\.$/, "")}.`,
    approval && `Approval ${approval.id} is ${approval.status}.`,
    retryAt && `Try again after ${retryAt}.`,
    decisionId && `Decision ${decisionId}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
