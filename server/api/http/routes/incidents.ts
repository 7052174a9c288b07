// What a responder does in an incident.
import { z } from "zod";
import { addBlock, blocksInForce, liftBlock, newBlockSchema } from "../../../control/blocks.js";
import { release } from "../../../admin/release.js";
import { jsonBody } from "../body.js";
import { route } from "../route.js";

export const incidentRoutes = [
  route("post", "/v1/blocks", {
    summary: "Stop a subject, agent, session, server, tool or kind on every replica.",
    rights: ["respond"],
    query: z.strictObject({ once: z.stringbool().optional() }),
    body: jsonBody(newBlockSchema),
    handle: ({ service, caller, query, body }) => addBlock(service, caller, body, query.once),
  }),
  route("get", "/v1/blocks", {
    summary: "List the blocks in force.",
    rights: ["respond"],
    handle: ({ service, caller }) => blocksInForce(service.store.state, caller, service.clock()),
  }),
  route("delete", "/v1/blocks/{id}", {
    summary: "Lift a block.",
    rights: ["respond"],
    handle: ({ service, caller, params }) => liftBlock(service, caller, params.id!),
  }),
  route("post", "/v1/decisions/{id}/release", {
    summary: "Free the idempotency key of a call whose outcome is unknown.",
    rights: ["respond"],
    async handle({ service, caller, params }) {
      await release(service.recorder, caller, params.id!);
      return { decisionId: params.id, released: true };
    },
  }),
];
