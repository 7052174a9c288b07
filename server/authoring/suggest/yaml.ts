// Suggested grants as YAML. All text from the record is in double quotes on one line, also in a comment.
import { escaped } from "../../json/visible.js";
import { groupBy } from "../../manifest/listing.js";
import type { Entry } from "../../manifest/manifest.js";
import type { Suggestion, Suggestions } from "./grants.js";
import type { Usage } from "./usage.js";

/** How many entries of a list a comment shows. */
const MAX_COMMENTED = 20;

export function suggestionsAsYaml(
  { grants, unwritable }: Suggestions,
  usage: Usage,
  entries: readonly Entry[],
): string[] {
  const ids = new Set<string>();
  const idOf = ({ role, capability }: Suggestion) => {
    const stem = `${role}-${capability}`.toLowerCase().replace(/[^a-z\d]+/g, "-");
    let id = stem;
    for (let n = 2; ids.has(id); n++) id = `${stem}-${n}`;
    ids.add(id);
    return id;
  };
  const usual = grants
    .filter(({ doubt }) => !doubt)
    .flatMap((grant) => [
      `  # ${summaryOf(grant)}`,
      ...notesOn(grant, entries).map((note) => `  # ${note}`),
      ...itemOf(grant, idOf(grant), Infinity).map((line) => `  ${line}`),
    ]);
  const doubtful = grants
    .filter(({ doubt }) => doubt)
    .flatMap((grant) => [
      "",
      `  # For you to judge, because ${grant.doubt}: ${summaryOf(grant)}`,
      ...[...notesOn(grant, entries), ...itemOf(grant, idOf(grant), MAX_COMMENTED)].map(
        (line) => `  # ${line}`,
      ),
    ]);
  return [
    `# The least grants for ${callsOf(usage.calls)} that the record shows as allowed or observed.`,
    "# They have no conditions, budgets or approvals: add those where a call needs them.",
    ...[...usage.leftOut].map(([why, calls]) => `# Left out, because ${why}: ${callsOf(calls)}.`),
    ...(unwritable.length > 0
      ? [`# Left out, because a grant can't name them as they are: ${listOf(unwritable)}.`]
      : []),
    usual.length > 0
      ? "grants:"
      : `grants: []${doubtful.length > 0 ? " # Remove the brackets to add one." : ""}`,
    ...usual,
    ...doubtful,
  ];
}

function summaryOf({ calls, tools }: Suggestion): string {
  return `${callsOf(calls)} to ${listOf(tools.toSorted())}.`;
}

function notesOn({ capability, tools, otherRoles }: Suggestion, entries: readonly Entry[]): string[] {
  const unseen = entries.filter(
    (it) => it.capability === capability && it.kind !== "read" && !tools.includes(it.name),
  );
  return [
    ...[...groupBy(unseen, ({ kind }) => [kind])].map(
      ([kind, same]) => `It also allows these ${kind} tools: ${listOf(same.map(({ name }) => name))}.`,
    ),
    ...(otherRoles.length > 0 ? [`Their subjects also had the roles ${listOf(otherRoles)}.`] : []),
  ];
}

function itemOf({ role, capability, needs, sensitivity }: Suggestion, id: string, limit: number): string[] {
  return [
    `- id: ${quote(id)}`,
    `  roles: [${quote(role)}]`,
    `  capabilities: [${quote(capability)}]`,
    ...[...groupBy(needs, ({ key }) => [key])].flatMap(([key, entries]) => [
      `  ${key}:`,
      ...entries.slice(0, limit).map(({ value, calls }) => `    - ${quote(value)} # ${callsOf(calls)}`),
      ...(entries.length > limit ? [`    # and ${entries.length - limit} more`] : []),
    ]),
    ...(sensitivity ? [`  max_sensitivity: ${sensitivity}`] : []),
  ];
}

function callsOf(count: number): string {
  return count === 1 ? "1 call" : `${count} calls`;
}

function listOf(texts: string[]): string {
  const more = texts.length > MAX_COMMENTED ? ` and ${texts.length - MAX_COMMENTED} more` : "";
  return (
    texts
      .slice(0, MAX_COMMENTED)
      .map((text) => quote(text.slice(0, 200)))
      .join(", ") + more
  );
}

/** A JSON string is a YAML string, once the characters that YAML takes for line breaks or refuses are escaped. */
function quote(text: string): string {
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufffd-\uffff]/g, escaped);
}
