import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Octroi } from "../client.js";
import { codeOf, isInvalidRequest, messageOf, remedyFor } from "../errors.js";
import type { CompleteRequest, Decision } from "../messages.js";
import type { EnforcerOptions } from "./options.js";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
const RETRY_FOR_MS = 15 * 60_000;
/** A large result may itself be why the service doesn't answer in time, so a short note is soon sent instead. */
const LARGE_RESULT_LENGTH = 1024 * 1024;
const LARGE_RESULT_RETRIES = 2;

/** The screened result, or the note that the model gets in its place. */
export type Outcome = { result: unknown } | { withheld: string };

/**
 * Completes a call and never rejects. If the service can't be reached, the result is withheld and the
 * completion is retried in the background. If it refuses the result, the note is recorded in its place.
 */
export async function recordOutcome(
  { client, executor = hostname() }: EnforcerOptions,
  completion: CompleteRequest,
): Promise<Outcome> {
  const request = { ...completion, executor, requestId: randomUUID() };
  try {
    return { result: (await completeOrScreen(client, request)).result };
  } catch (error) {
    const withheld = withheldNote(request.decisionId, error);
    if (remedyFor(error) === "retry") void retryInBackground(client, request);
    if (isInvalidRequest(error)) {
      const short = { ...request, result: withheld };
      await client.complete(short).catch(() => void retryInBackground(client, short));
    }
    return { withheld };
  }
}

/** Reports an allow as unused, which frees its idempotency key and its share of a budget. */
export async function release(options: EnforcerOptions, { decisionId }: Decision): Promise<void> {
  await recordOutcome(options, { decisionId, status: "not_run" });
}

function withheldNote(decisionId: string, error: unknown): string {
  const cause =
    codeOf(error) === "too_large"
      ? "it is too large to screen. Ask for less"
      : isInvalidRequest(error)
        ? `it cannot be screened: ${messageOf(error)}`
        : "it could not be screened";
  return `The call did run, but its result is withheld because ${cause}. Decision ${decisionId}.`;
}

/** A task's result may be fetched twice, and an executor that redeemed the ticket completes the call itself. */
function completeOrScreen(client: Octroi, request: CompleteRequest) {
  return client.complete(request).catch((error) => {
    const isCompleted = codeOf(error) === "already_completed" || codeOf(error) === "not_yours";
    if (!isCompleted || request.result === undefined) throw error;
    return client.screen({ decisionId: request.decisionId, result: request.result });
  });
}

async function retryInBackground(client: Octroi, request: CompleteRequest): Promise<void> {
  const deadline = Date.now() + RETRY_FOR_MS;
  for (let retry = 1; Date.now() < deadline; retry++) {
    await sleep(Math.min(FIRST_PAUSE_MS * 2 ** (retry - 1), LONGEST_PAUSE_MS), undefined, { ref: false });
    try {
      await client.complete(request);
      return;
    } catch (error) {
      if (remedyFor(error) === "stop") return;
      if (isInvalidRequest(error) || (retry === LARGE_RESULT_RETRIES && isLarge(request.result)))
        request = { ...request, result: withheldNote(request.decisionId, error) };
    }
  }
}

function isLarge(result: unknown = null): boolean {
  return JSON.stringify(result).length > LARGE_RESULT_LENGTH;
}
