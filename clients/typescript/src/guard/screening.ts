import { recordOutcome } from "../enforce/index.js";
import { unavailable } from "../errors.js";
import { isObject } from "../json.js";
import type { JsonObject } from "../messages.js";
import type { Exchange } from "./exchange.js";
import { failure, objectAt, readError, type Reply } from "./jsonrpc.js";
import type { GuardOptions } from "./options.js";
import { recordedForm, uncached, withheld } from "./replies.js";

/** Rejects if the service can't screen the object. */
export async function screenObject(
  { client, server }: GuardOptions,
  object: JsonObject,
  decisionId?: string,
): Promise<JsonObject> {
  if (Object.keys(object).length === 0) return object;
  const { result } = await client.screen({ result: object, server, decisionId });
  if (!isObject(result)) throw unavailable("the screened value lost its shape");
  return result;
}

/** An error that can't be screened keeps only its code. A result that can't be screened rejects. */
export async function screenReply({ options, decisionId }: Exchange, reply: Reply): Promise<Reply> {
  if ("result" in reply) return { result: uncached(await screenObject(options, reply.result, decisionId)) };
  const { code } = reply.error;
  return screenObject(options, { ...reply.error }, decisionId).then(
    (error) => ({ error: readError({ ...error, code }) }),
    () => failure(code, "The server's error is withheld because it could not be screened."),
  );
}

/** Records the final reply to the exchange's allowed call, and returns what the client may have of it. */
export async function completeWith(exchange: Exchange, reply: Reply): Promise<Reply> {
  const outcome = await recordOutcome(exchange.options, {
    decisionId: exchange.decisionId!,
    status: "error" in reply || reply.result.isError === true ? "error" : "ok",
    result: recordedForm(reply),
  });
  if ("withheld" in outcome) return withheld(exchange, outcome.withheld);
  if (!isObject(outcome.result)) throw unavailable("the screened result lost its shape");
  if ("result" in reply) return { result: uncached(outcome.result) };
  return { error: readError({ ...objectAt(outcome.result, "error"), code: reply.error.code }) };
}
