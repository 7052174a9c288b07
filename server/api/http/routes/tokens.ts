import { ALL_RIGHTS, viewerOf } from "../../../access/rights.js";
import { createToken, listTokens, newTokenSchema, revokeToken } from "../../../access/tokens.js";
import { callersOf } from "../cookies.js";
import { jsonBody } from "../body.js";
import { route } from "../route.js";

export const tokenRoutes = [
  route("post", "/v1/tokens", {
    summary: "Create a token. Its secret is shown this once.",
    rights: ["administer"],
    body: jsonBody(newTokenSchema),
    handle: ({ service, caller, body }) => createToken(service, caller, body),
  }),
  route("get", "/v1/tokens", {
    summary: "List tokens, without their secrets.",
    rights: ["administer"],
    async handle({ service }) {
      await service.lastUse.flush().catch(service.report);
      return { tokens: await listTokens(service.store.state) };
    },
  }),
  route("delete", "/v1/tokens/{id}", {
    summary: "Revoke a token on every replica.",
    rights: ["administer"],
    handle: ({ service, caller, params }) => revokeToken(service, caller, params.id!),
  }),
  route("get", "/v1/whoami", {
    summary: "The caller's roles, bindings and rights.",
    rights: ALL_RIGHTS,
    handle: async ({ service, request }) => viewerOf(await callersOf(service, request)),
  }),
];
