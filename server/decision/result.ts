// What a policy returns.
import { z } from "zod";
import type { Effect } from "../audit/stored.js";
import { type Reason, SENSITIVITIES } from "../call.js";
import type { Rule } from "../control/rules.js";
import type { Evaluation } from "../engine/policy.js";
import { messageOf, OctroiError } from "../errors.js";
import { checked, plainText } from "../json/check.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { ReasonCode, ServiceReason } from "../reasons.js";
import { durationSchema } from "../../clients/common/duration.js";

const reasonSchema = z.strictObject({ code: plainText(128), message: z.string().default("") });

const roles = z.array(plainText(256)).min(1);

const decisionSchema = z.strictObject({
  allow: z.boolean(),
  confirm: z.boolean().optional(),
  sandboxed: z.boolean().optional(),
  reasons: z.array(z.union([reasonSchema, z.string()])).default([]),
  grant: z.string().optional(),
  /** When the grant ends. No allow outlives it. */
  expires: z.iso
    .datetime({ offset: true })
    .transform((text) => Date.parse(text))
    .optional(),
  max_sensitivity: z.enum(SENSITIVITIES).optional(),
  approval: z
    .strictObject({
      roles,
      and_roles: z.array(roles).optional(),
      expires: durationSchema.prefault("1h"),
      lasts: durationSchema.optional(),
    })
    .optional(),
  budget: z
    .union([
      z.strictObject({ calls: z.int().min(0), per: durationSchema }),
      z.strictObject({ sum: z.string().startsWith("/"), max: z.number().min(0), per: durationSchema }),
    ])
    .optional(),
});

type Terms = Omit<z.infer<typeof decisionSchema>, "allow" | "reasons">;
export type ApprovalTerms = NonNullable<Terms["approval"]>;
export type Budget = NonNullable<Terms["budget"]>;

export interface Answer {
  readonly effect: Effect;
  /** The decisive one comes first. */
  readonly reasons: [Reason, ...Reason[]];
}

export const OPENNESS: Record<Effect, number> = { deny: 0, approval: 1, confirm: 2, allow: 3 };

/**
 * It has an `approval` exactly when that is its effect, and with `confirm` too, the person is asked after the
 * approver. An allow with a `budget` holds only if the call fits it.
 */
export interface PolicyResult extends Answer, Readonly<Terms> {
  /** How long the policy ran. */
  readonly micros?: number;
}

const compiledDecisionSchema = z.compile(decisionSchema, { strict: true });

const GRANTED: ServiceReason = { code: "granted", message: "the policy allows this call" };
const DENIED: ServiceReason = { code: "denied", message: "the policy does not allow this call" };
const CONFIRM: ServiceReason = {
  code: "confirm_required",
  message: "the policy needs you to confirm this call",
};

export function denial(code: ReasonCode, message: string): Answer {
  return { effect: "deny", reasons: [{ code, message }] };
}

export const NO_POLICY = denial("no_policy", "no bundle is active: push one with `octroi bundle push`");

/** For requests whose response has no way to say deny. */
export function noPolicyError(): OctroiError {
  return new OctroiError("no_policy", NO_POLICY.reasons[0].message);
}

/** The rules of `mcp.authz` that an evaluation gave a value. */
export function ruleValues(rule: Rule, evaluation: Evaluation): JsonObject {
  if (evaluation.kind !== "value") return {};
  const value = JSON.parse(evaluation.json) as JsonObject;
  if (rule.name !== undefined) return { [rule.name]: value };
  return isJsonObject(value) ? value : {};
}

export function resultOfAllow(value: unknown): Answer {
  if (value === true) return { effect: "allow", reasons: [GRANTED] };
  if (value === false || value === undefined) return { effect: "deny", reasons: [DENIED] };
  return denial("policy_error", "the policy's `allow` is not a boolean");
}

export function resultOfDecision(value: unknown): PolicyResult {
  try {
    const { allow, confirm, sandboxed, reasons, grant, expires, max_sensitivity, approval, budget } = checked(
      compiledDecisionSchema,
      value,
    );
    if (allow && confirm) throw new Error("with `confirm`, `allow` must be false");
    const standard = allow ? GRANTED : confirm ? CONFIRM : DENIED;
    const [first = standard, ...others] = reasons.map((reason) =>
      typeof reason === "string" ? { ...standard, message: reason } : reason,
    );
    const unheld = allow ? "allow" : confirm ? "confirm" : "deny";
    // The record's search and totals know a confirm by this code, so every confirm has it, and nothing else does.
    const code = confirm ? CONFIRM.code : first.code === CONFIRM.code ? standard.code : first.code;
    return {
      effect: approval && unheld !== "deny" ? "approval" : unheld,
      reasons: [{ code, message: first.message }, ...others],
      confirm,
      sandboxed,
      grant,
      expires,
      max_sensitivity,
      approval: unheld === "deny" ? undefined : approval,
      budget,
    };
  } catch (error) {
    return denial("policy_error", `the policy's decision is malformed: ${messageOf(error)}`);
  }
}
