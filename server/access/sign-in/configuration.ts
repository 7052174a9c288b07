import { z } from "zod";
import { durationSchema } from "../../../clients/common/duration.js";
import { isSecureUrl } from "../../../clients/common/provider.js";
import { propertyClaimsSchema } from "../claims.js";
import { ROLE_NAMES } from "../rights.js";

const name = z.string().trim().min(1);
const role = z.enum(ROLE_NAMES);

export const signInSchema = z.strictObject({
  issuer: name.refine(isSecureUrl, "expected the provider's https address"),
  client_id: name,
  client_secret: name.optional(),
  client_auth: z.enum(["basic", "post"]).optional(),
  scopes: z.array(name).default(["openid", "profile", "email", "offline_access"]),
  /** More parameters for the provider's sign-in page. */
  parameters: z.record(name, name).default({}),
  claims: z
    .strictObject({
      id: name.default("sub"),
      groups: name.default("groups"),
      roles: name.optional(),
      tenant: name.optional(),
      properties: propertyClaimsSchema,
    })
    .prefault({}),
  groups: z
    .record(
      name,
      z.preprocess((value) => [value].flat(), z.array(role)),
    )
    .refine((groups) => Object.keys(groups).length > 0, "map at least one group to a role"),
  recheck: durationSchema.pipe(z.number().min(1000, "expected at least 1s")).prefault("5m"),
  session: durationSchema.prefault("12h"),
  enforcer_session: durationSchema.prefault("30d"),
});

export type SignInConfiguration = z.infer<typeof signInSchema>;
