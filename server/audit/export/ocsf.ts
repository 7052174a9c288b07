// Decisions for a SIEM: one OCSF API Activity event for each call. docs/guides/siem.md lists the attributes.
import { version } from "../../../clients/common/version.js";
import type { Queryable } from "../../store/database.js";
import { historiesOf } from "../history.js";
import type { StoredRow } from "../stored.js";
import { approverOf, type DecisionView, decisionView } from "../view.js";

/** An attribute such as `action` has a number, `action_id`, and a name. */
type Choice = readonly [id: number, name: string];

const API_ACTIVITY = 6003;
const METADATA = {
  version: "1.8.0",
  product: { name: "Octroi", vendor_name: "Octroi", version },
  profiles: ["security_control", "trace"],
};

const UNKNOWN: Choice = [0, "Unknown"];
const FAILURE: Choice = [2, "Failure"];
const ACTIVITIES: Record<string, Choice> = {
  read: [2, "Read"],
  write: [3, "Update"],
  destructive: [4, "Delete"],
};
const OUTCOMES: Record<string, Choice> = { ok: [1, "Success"], error: FAILURE, not_run: [99, "Not run"] };

const ANSWERS = {
  allow: { action: [1, "Allowed"], disposition: [1, "Allowed"], severity: [1, "Informational"] },
  observe: { action: [3, "Observed"], disposition: [17, "Logged"], severity: [2, "Low"] },
  confirm: { action: [99, "Confirm"], disposition: [99, "Confirm"], severity: [1, "Informational"] },
  deny: { action: [2, "Denied"], disposition: [2, "Blocked"], severity: [2, "Low"] },
} satisfies Record<string, Record<string, Choice>>;

function named(choices: Record<string, Choice>): object {
  const members = Object.entries(choices).map(([key, [id, name]]) => ({ [`${key}_id`]: id, [key]: name }));
  return Object.assign({}, ...members) as object;
}

/** Without `payloads` it has no argument or result, and no reason's message, which may quote one. */
export function ocsfEvent(view: DecisionView, payloads: boolean): object {
  const { decisionId, caller, subject, tenant, server, outcome, traceparent, grant, revision, canary } = view;
  const { code, message } = view.reasons[0]!;
  const answer = view.confirm ? "confirm" : !view.allow ? "deny" : code === "observed" ? "observe" : "allow";
  const [activityId, activityName] = ACTIVITIES[view.kind ?? ""] ?? UNKNOWN;
  const operation = view.tool ?? view.path ?? "unknown";
  const result = payloads ? outcome?.result : undefined;
  return {
    time: Date.parse(view.time),
    category_uid: 6,
    category_name: "Application Activity",
    class_uid: API_ACTIVITY,
    class_name: "API Activity",
    activity_id: activityId,
    activity_name: activityName,
    type_uid: API_ACTIVITY * 100 + activityId,
    type_name: `API Activity: ${activityName}`,
    message: `${ANSWERS[answer].action[1]}: ${operation} (${code})`,
    ...named({
      ...ANSWERS[answer],
      ...(canary && { severity: [4, "High"] }),
      status: answer === "deny" ? FAILURE : (OUTCOMES[outcome?.status ?? ""] ?? UNKNOWN),
    }),
    status_code: code,
    status_detail: (payloads && message) || undefined,
    is_alert: canary ?? false,
    duration: outcome && Math.round(outcome.durationMs),
    metadata: { ...METADATA, uid: decisionId, tenant_uid: tenant },
    actor: {
      ...(subject === undefined ? { app_uid: caller.id } : { user: { uid: subject } }),
      app_name: view.agent,
      session: view.session === undefined ? undefined : { uid: view.session },
    },
    src_endpoint: { uid: caller.id, name: caller.name },
    api: {
      operation,
      service: server === undefined ? undefined : { name: server },
      request: { uid: decisionId, data: payloads ? view.arguments : undefined },
      response: result && { data: result },
    },
    policy: revision && { name: grant, uid: revision },
    trace: traceparent && { uid: traceparent.split("-")[1] },
    unmapped: { reasons: view.reasons.map((reason) => reason.code), approver: approverOf(view) },
  };
}

/** The events of the decisions among a feed's rows. No result is loaded, since a page's size would have no bound. */
export async function ocsfEventsOf(db: Queryable, rows: StoredRow[], payloads: boolean): Promise<object[]> {
  const decisions = new Map(rows.filter(({ type }) => type === "decision").map((row) => [row.id, row]));
  const histories = await historiesOf(db, [...decisions.keys()]);
  return histories.map((history) =>
    ocsfEvent(decisionView({ ...history, decision: decisions.get(history.decision.id)! }), payloads),
  );
}
