// Results and errors in OPA's response format.
import type { ServerResponse } from "node:http";
import { z } from "zod";
import { isProhibition } from "../../decision/query-result.js";
import type { QueryAnswer } from "../../decision/query.js";
import { RawJson } from "../../json/raw.js";
import { type ErrorFormat, HTTP_STATUS, sendJson } from "../http/send.js";

const noteSchema = z.object({ code: z.string(), message: z.string() });

type Note = z.infer<typeof noteSchema>;

export interface OpaResult {
  decision_id: string;
  result?: RawJson | false;
  warning?: Note;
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

/** A recorded query that has no result to give. */
export class Unanswered extends Error {
  constructor(
    readonly decisionId: string,
    readonly reason: Note,
    readonly status = STATUS_OF_REASON[reason.code]!,
  ) {
    super(reason.message);
  }
}

/** `code` is OPA's, and the one in `errors` is the service's own. */
function sendError(response: ServerResponse, status: number, { code, message }: Note, id?: string): void {
  const outer = CODE_OF_STATUS[status] ?? "internal_error";
  sendJson(response, status, { code: outer, message, errors: [{ code, message }], decision_id: id });
}

export const OPA_ERROR: ErrorFormat = {
  type: "application/json",
  schema: noteSchema
    .extend({ errors: z.array(noteSchema), decision_id: z.string().optional() })
    .meta({ id: "OpaError" }),
  send(response, thrown, report) {
    if (thrown instanceof Unanswered)
      return sendError(response, thrown.status, thrown.reason, thrown.decisionId);
    const error = report(thrown);
    sendError(response, HTTP_STATUS[error.kind], error);
  },
};

/** Where the policy gave no answer, a caller must not get anything that it could read as a yes. */
export function resultOf(path: string, answer: QueryAnswer, warning?: Note): OpaResult {
  const { decisionId: decision_id, value } = answer;
  const reason = answer.reasons[0]!;
  if (answer.answered) return { decision_id, result: value ? new RawJson(value) : undefined, warning };
  if (reason.code === "no_entrypoint" && !isProhibition(path)) return { decision_id, warning: reason };
  if (PERMISSION.test(path)) return { decision_id, result: false, warning: reason };
  throw new Unanswered(decision_id, reason);
}
