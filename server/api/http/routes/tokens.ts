import { rightsOf, ROLES } from "../../../access/rights.js";
import { createToken, listTokens, newTokenSchema, revokeToken } from "../../../access/tokens.js";
import { route } from "../route.js";

export const tokenRoutes = [
  route({
    method: "post",
    path: "/v1/tokens",
    summary: "Create a token. Its secret is shown this once.",
    rights: ["administer"],
    body: newTokenSchema,
    handle: ({ service, caller, body }) => createToken(service, caller, body),
  }),
  route({
    method: "get",
    path: "/v1/tokens",
    summary: "List tokens, without their secrets.",
    rights: ["administer"],
    handle: async ({ service }) => ({ tokens: await listTokens(service.store.state) }),
  }),
  route({
    method: "delete",
    path: "/v1/tokens/{id}",
    summary: "Revoke a token on every replica.",
    rights: ["administer"],
    handle: ({ service, caller, params }) => revokeToken(service, caller, params.id!),
  }),
  route({
    method: "get",
    path: "/v1/whoami",
    summary: "The calling token's role, bindings and rights.",
    rights: [...new Set(Object.values(ROLES).flatMap(({ rights }) => rights))],
    handle: ({ caller }) => ({ ...caller, rights: rightsOf(caller.role) }),
  }),
];
