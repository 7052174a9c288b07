// What a policy returns.
import { z } from "zod";
import type { Effect } from "../audit/stored.js";
import { type Action, type Reason, SENSITIVITIES } from "../call.js";
import { type ErrorCode, messageOf, OctroiError } from "../errors.js";
import { checked, plainText } from "../json/check.js";
import { durationSchema } from "../../clients/common/duration.js";
import type { PolicyInput } from "./input.js";

const reasonSchema = z.strictObject({ code: plainText(128), message: z.string().default("") });

const roles = z.array(plainText(256)).min(1);

const decisionSchema = z.strictObject({
  allow: z.boolean(),
  reasons: z.array(z.union([reasonSchema, z.string()])).default([]),
  grant: z.string().optional(),
  max_sensitivity: z.enum(SENSITIVITIES).optional(),
  approval: z
    .strictObject({ roles, and_roles: z.array(roles).optional(), expires: durationSchema.prefault("1h") })
    .optional(),
  budget: z
    .union([
      z.strictObject({ calls: z.int().min(0), per: durationSchema }),
      z.strictObject({ sum: z.string().startsWith("/"), max: z.number().min(0), per: durationSchema }),
    ])
    .optional(),
});

/** An allow with an `approval` or a `budget` holds only once the service has met them. */
export interface PolicyResult extends Omit<z.infer<typeof decisionSchema>, "reasons"> {
  /** Never empty; the decisive one comes first. */
  reasons: Reason[];
  /** The call that an allow covers. */
  action?: Pick<Action, "name" | "arguments" | "properties">;
  /** What the policy was given. Absent when the call was denied before that. */
  evaluated?: { input: PolicyInput; json: string };
  /** How long the policy ran. */
  micros?: number;
  /** Whether its server only observes this subject, so that no approval, budget or dedupe window applies. */
  observing?: boolean;
}

const compiledDecisionSchema = z.compile(decisionSchema, { strict: true });

const GRANTED: Reason = { code: "granted", message: "the policy allows this call" };
const DENIED: Reason = { code: "denied", message: "the policy does not allow this call" };

export function denial(code: string, message: string): Pick<PolicyResult, "allow" | "reasons"> {
  return { allow: false, reasons: [{ code, message }] };
}

export const NO_POLICY = denial("no_policy", "no bundle is active: push one with `octroi bundle push`");

/** For requests whose response has no way to say deny. */
export function asError({ reasons: [reason] }: PolicyResult): OctroiError {
  return new OctroiError("unavailable", reason!.code as ErrorCode, reason!.message);
}

export function effectOf({ allow, approval }: PolicyResult): Effect {
  return allow ? (approval ? "approval" : "allow") : "deny";
}

export function resultOfAllow(value: unknown): PolicyResult {
  if (value === true) return { allow: true, reasons: [GRANTED] };
  if (value === false || value === undefined) return { allow: false, reasons: [DENIED] };
  return denial("policy_error", "the policy's `allow` is not a boolean");
}

export function resultOfDecision(value: unknown): PolicyResult {
  try {
    const decision = checked(compiledDecisionSchema, value);
    const standard = decision.allow ? GRANTED : DENIED;
    const reasons = decision.reasons.map((reason) =>
      typeof reason === "string" ? { ...standard, message: reason } : reason,
    );
    return Object.assign(decision, { reasons: reasons.length > 0 ? reasons : [standard] });
  } catch (error) {
    return denial("policy_error", `the policy's decision is malformed: ${messageOf(error)}`);
  }
}
