import { z } from "zod";
import type { Right } from "../../../access/rights.js";
import { plainText } from "../../../json/check.js";
import {
  type Answer,
  answerApproval,
  approvalQuerySchema,
  listApprovals,
  showApproval,
} from "../../../admin/approvals.js";
import { jsonBody } from "../body.js";
import { route } from "../route.js";

function answerRoute<Verb extends string>(
  verb: Verb,
  status: Answer["status"],
  right: Right,
  summary: string,
) {
  return route("post", `/v1/approvals/{id}/${verb}` as const, {
    summary,
    rights: [right],
    body: jsonBody(z.strictObject({ note: plainText(1000).optional() })),
    handle: ({ service, caller, params, body }) =>
      answerApproval(service.recorder, caller, { id: params.id!, status, note: body.note }, service.clock()),
  });
}

export const approvalRoutes = [
  route("get", "/v1/approvals", {
    summary: "List the calls that wait for a person.",
    rights: ["review"],
    query: approvalQuerySchema,
    handle: ({ service, caller, query }) =>
      listApprovals(service.store.reports, caller, query, service.clock()),
  }),
  route("get", "/v1/approvals/{id}", {
    summary: "Show one call that waits, or waited, for a person.",
    rights: ["review"],
    handle: ({ service, caller, params }) =>
      showApproval(service.store.reports, caller, params.id!, service.clock()),
  }),
  answerRoute("approve", "approved", "approve", "Approve one call, once."),
  answerRoute("refuse", "refused", "review", "Refuse a call."),
];
