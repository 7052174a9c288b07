// A finding is an error if it shows a restriction not holding, or an argument that reaches something unchecked.
import type { SettingsContext } from "../../manifest/context.js";
import type { DocumentPlace, Problem } from "../../manifest/problem.js";

/** Each is a choice that the author made in plain sight, or denies more than was meant. */
const WARNINGS = ["observe_only", "free_text", "covers_nothing", "missing_argument"];
/** Where there are no grants, the pack allows nothing, and what other Rego checks can't be seen. */
const ABOUT_GRANTS = ["untargeted_argument", "deep_pattern"];
/** Each is about a value that matches less than it seems to. */
const MATCHES_LESS = [
  "similar_role",
  "literal_wildcard",
  "pattern_syntax",
  "unknown_placeholder",
  "impossible_value",
];

export function isError({ code, place, harmless }: Problem, context: SettingsContext): boolean {
  if (code === undefined || harmless || WARNINGS.includes(code)) return false;
  if (ABOUT_GRANTS.includes(code)) return context.grants.length > 0;
  return !(MATCHES_LESS.includes(code) && letsCallsThrough(place, context));
}

/** Whether a match at this place helps a call, so that matching less only denies more. */
function letsCallsThrough(place: DocumentPlace, { grants, denies }: SettingsContext): boolean {
  const holds = (rule: { place: DocumentPlace }) => rule.place.every((key, depth) => key === place[depth]);
  const grant = grants.find(holds);
  const rule = grant ?? denies.find(holds);
  if (!rule) return false;
  const [key, , test] = place.slice(rule.place.length).map(String);
  if (key === "when" && test) return test.startsWith("not_") === !grant;
  return key === "approval" || (grant ? key === "roles" || key === "subjects" : key === "except_roles");
}
