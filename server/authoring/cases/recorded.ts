// A recorded decision, or any other call, as a case.
import { Document, visit } from "yaml";
import { proposedCall } from "../../audit/stored.js";
import type { DecisionView } from "../../audit/view.js";
import type { Call } from "../../call.js";
import type { Serialized } from "../../json/raw.js";
import { OctroiError } from "../../errors.js";
import type { PolicyInput } from "../../policy-input.js";
import { SAMPLE_TOKEN, withSamples } from "../../screen/marks.js";
import { ACTION_KEYS, type CaseFields } from "./file.js";

/** YAML for one item of `cases:`, which expects what the policy said of the call. */
export function caseOfDecision(decision: Serialized<DecisionView>): string {
  const { decisionId, identity, time } = decision;
  const refuse = (why: string) =>
    new OctroiError("no_case", `decision ${decisionId} can't be made a case: ${why}`);
  if (decision.payloadRemoved) throw refuse("its arguments have expired or were erased");
  if (decision.policySaid === "nothing")
    throw refuse(`it was denied as ${decision.reasons[0]!.code} before any policy was asked`);
  const call = proposedCall(decision);
  if (!call || !keyOf(call)) throw refuse("it is not about a tool, a prompt or a resource");
  const fields: CaseFields = {
    name: `decision ${decisionId}`,
    ...expectationOf(decision),
    ...fieldsOfCall(call),
    verified: identity?.verified || undefined,
    labels: (decision.input as PolicyInput | undefined)?.environment.labels,
    time,
  };
  // A mask would change the answer: no call may write one, and it is no secret.
  const sample = fields.expect === "secret_in_arguments" ? SAMPLE_TOKEN : "REDACTED";
  const note = decision.concealed
    ? "  # Samples or digests stand for this call's secrets, which are not on record.\n"
    : "";
  return note + toYaml({ cases: [withSamples(fields, sample)] }).replace("cases:\n", "");
}

const keyOf = ({ action }: Call) => Object.entries(ACTION_KEYS).find(([, it]) => it === action.method)?.[0];

export function fieldsOfCall(call: Call): CaseFields {
  const { subject, action, resource, environment: { server, session, ...others } = {} } = call;
  const environment = Object.values(others).some((it) => it !== undefined) ? others : undefined;
  return {
    server,
    [keyOf(call)!]: action.name,
    arguments: action.arguments,
    pin: action.pin,
    subject,
    resource,
    environment,
  };
}

/** A case has no earlier calls or approvals, so it expects the part of the answer that depends on neither. */
function expectationOf({
  policySaid,
  allow,
  confirm,
  reasons,
  retryAt,
}: Serialized<DecisionView>): CaseFields {
  const [decisive, wouldBe] = reasons.map(({ code }) => code);
  if (decisive === "observed")
    return { expect: wouldBe === "approval_required" ? "approval" : wouldBe, enforce: true };
  if (decisive === "invalid_arguments" || (decisive === "budget_exhausted" && !retryAt))
    return { expect: decisive };
  return { expect: policySaid ?? (allow ? "allow" : confirm ? "confirm" : decisive) };
}

/** Any text but a simple word goes in double quotes, where the printer can escape any character. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !/^[\w/][\w/.:@ -]*$/.test(node.value))
        node.type = "QUOTE_DOUBLE";
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  return text.replaceAll("\ufffd", "\\ufffd");
}
