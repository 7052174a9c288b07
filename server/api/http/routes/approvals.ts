import { z } from "zod";
import { durationSchema } from "../../../../clients/common/duration.js";
import { plainText } from "../../../json/check.js";
import {
  answerApproval,
  approvalQuerySchema,
  endApproval,
  listApprovals,
  showApproval,
} from "../../../admin/approvals.js";
import { jsonBody } from "../body.js";
import { route } from "../route.js";

const noteSchema = z.strictObject({ note: plainText(1000).optional() });

export const approvalRoutes = [
  route("get", "/v1/approvals", {
    summary: "List the calls that wait for a person, or the lasting approvals.",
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
  route("post", "/v1/approvals/{id}/approve", {
    summary: "Approve one call, once. With `for`, open its whole grant to the subject for that long.",
    rights: ["approve"],
    body: jsonBody(noteSchema.extend({ for: durationSchema.optional() })),
    handle: ({ service, caller, params, body }) =>
      answerApproval(service, caller, { id: params.id!, status: "approved", ...body }),
  }),
  route("post", "/v1/approvals/{id}/refuse", {
    summary: "Refuse a call.",
    rights: ["review"],
    body: jsonBody(noteSchema),
    handle: ({ service, caller, params, body }) =>
      answerApproval(service, caller, { id: params.id!, status: "refused", ...body }),
  }),
  route("post", "/v1/approvals/{id}/end", {
    summary: "End a lasting approval early.",
    rights: ["review"],
    body: jsonBody(noteSchema),
    handle: ({ service, caller, params, body }) => endApproval(service, caller, params.id!, body.note),
  }),
];
