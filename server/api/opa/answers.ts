// Results and errors in OPA's response format.
import { z } from "zod";
import { isProhibition } from "../../decision/query-result.js";
import type { QueryAnswer } from "../../decision/query.js";
import type { OctroiError } from "../../errors.js";
import { RawJson } from "../../json/raw.js";
import { HTTP_STATUS } from "../http/exchange.js";

const noteSchema = z.object({ code: z.string(), message: z.string() });

export const resultSchema = z
  .object({ decision_id: z.string(), result: z.unknown().optional(), warning: noteSchema.optional() })
  .meta({ id: "OpaResult" });

export const failureSchema = noteSchema
  .extend({ errors: z.array(noteSchema), decision_id: z.string().optional() })
  .meta({ id: "OpaError" });

type Note = z.infer<typeof noteSchema>;

export interface Reply {
  status: number;
  body: unknown;
}

export const NO_INPUT: Note = { code: "api_usage_warning", message: "'input' key missing from the request" };

/** Rules for which `false` surely means no. */
const PERMISSION = /(?:^|\/)(?:allow|allowed|decision)$/;

const STATUS_OF_REASON: Record<string, number> = {
  invalid_request: 400,
  blocked: 403,
  no_entrypoint: 404,
  policy_error: 500,
  no_policy: 503,
  unavailable: 503,
};

const CODE_OF_STATUS: Record<number, string> = {
  400: "invalid_parameter",
  401: "unauthorized",
  403: "unauthorized",
  404: "undefined_document",
  413: "invalid_parameter",
};

/** `code` is OPA's, and the one in `errors` is the service's own. */
export function failure(status: number, { code, message }: Note, decisionId?: string): Reply {
  const outer = CODE_OF_STATUS[status] ?? "internal_error";
  return { status, body: { code: outer, message, errors: [{ code, message }], decision_id: decisionId } };
}

export function failureOfError(error: OctroiError): Reply {
  return failure(HTTP_STATUS[error.kind], error);
}

export function failureOfAnswer({ reasons, decisionId }: QueryAnswer): Reply {
  const reason = reasons[0]!;
  return failure(STATUS_OF_REASON[reason.code]!, reason, decisionId);
}

/** Where the policy gave no answer, a caller must not get anything that it could read as a yes. */
export function replyTo(path: string, answer: QueryAnswer, warning?: Note): Reply {
  const { decisionId: decision_id, value } = answer;
  const reason = answer.reasons[0]!;
  if (answer.answered)
    return { status: 200, body: { decision_id, result: value && new RawJson(value), warning } };
  if (reason.code === "no_entrypoint" && !isProhibition(path))
    return { status: 200, body: { decision_id, warning: reason } };
  if (PERMISSION.test(path)) return { status: 200, body: { decision_id, result: false, warning: reason } };
  return failureOfAnswer(answer);
}
