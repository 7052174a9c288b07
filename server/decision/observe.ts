// `mode: observe`. The policy waives the need for a grant, and this waives the need for a listing.
import type { Call } from "../call.js";
import type { Revision } from "../control/revision.js";
import { isJsonObject, type Json } from "../json/value.js";
import type { Admitted, Manifest, Refused } from "../manifest/manifest.js";
import type { Target } from "../targets/target.js";
import { denial, type PolicyResult } from "./result.js";

const CLASSIFIED = denial(
  "too_sensitive",
  "This call may reach classified data, so it needs a listing and a grant.",
);

export function isObserved(
  { manifest }: Pick<Revision, "manifest">,
  { subject, environment }: Call,
): boolean {
  return manifest?.observes(environment?.server, subject.roles ?? []) ?? false;
}

/** A tool whose definition has changed is still checked by the listing that it has. */
export function admitUnlisted(
  manifest: Manifest,
  call: Call,
  { entry }: Refused,
): Admitted | Refused | undefined {
  return entry && manifest.admit({ ...call, action: { ...call.action, pin: undefined } });
}

/** Marks the result for a call that is `unlisted`, and stops an observed call that seems to name classified data. */
export function observe(
  manifest: Manifest,
  call: Call,
  admitted: Admitted | undefined,
  unlisted: Refused | undefined,
  result: PolicyResult,
): PolicyResult {
  if (result.effect === "deny" || (!unlisted && result.reasons[0].code !== "observed")) return result;
  if (unreadWords(call, admitted).some((word) => manifest.isClassified(word, call.environment)))
    return CLASSIFIED;
  if (unreadSql(admitted).some((text) => manifest.mentionsTable(text, call.environment?.server)))
    return CLASSIFIED;
  if (!unlisted || result.confirm) return result;
  const message = `Once enforced, the answer is ${unlisted.reason.code}.`;
  return { ...result, reasons: [{ code: "observed", message }, unlisted.reason] };
}

/** What may be a path, though no target says so: any text of an unlisted call, and an undescribed command's words. */
export function unreadWords({ action }: Call, admitted?: Admitted): string[] {
  if (!admitted) return textsIn(action.method === "resources/read" ? action.name : action.arguments);
  return admitted.targets.flatMap(({ described, mentions, args }) =>
    described ? [] : textsIn(mentions ?? args),
  );
}

/** The target of a statement such as COPY lists no tables, and an unusual function may run a query that it gets as text. */
function unreadSql(admitted: Admitted | undefined): string[] {
  const isUnread = ({ type, access, unlisted_functions: functions }: Target) =>
    type === "sql" && (access === "other" || textsIn(functions).length > 0);
  return admitted?.targets.some(isUnread) ? textsIn(admitted.arguments) : [];
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isJsonObject(value) ? Object.values(value).flatMap(textsIn) : [];
}
