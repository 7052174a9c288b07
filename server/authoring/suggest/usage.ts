// Counts what recorded calls needed. Its memory depends on the places that they reached, and not on their number.
import { type DecisionBody, proposedCall, type StoredRow } from "../../audit/stored.js";
import { payloadOf } from "../../audit/view.js";
import type { Sensitivity, Subject } from "../../call.js";
import { groupBy } from "../../manifest/listing.js";
import type { Manifest } from "../../manifest/manifest.js";
import { SAMPLE_TOKEN, withSamples } from "../../screen/marks.js";
import type { Need } from "../../targets/advice.js";
import { needsOf } from "./needs.js";

export interface CountedNeed extends Need {
  calls: number;
  tools: string[];
  /** What all subjects behind these calls have in common. */
  subject: { id?: string; tenant?: string };
}

/** Calls to one capability, by subjects with the same roles. */
export interface Group {
  roles: string[];
  capability: string;
  doubt?: string;
  sensitivity?: Sensitivity;
  calls: number;
  tools: Set<string>;
  needs: Map<string, CountedNeed>;
}

export interface Usage {
  calls: number;
  groups: Map<string, Group>;
  /** The subjects that have each role. */
  members: Map<string, Set<string>>;
  /** How many calls no grant is suggested for, by why. */
  leftOut: Map<string, number>;
}

const MAX_KEPT = 200_000;

/** Reads each call by `manifest`, so capabilities and targets are today's and not the record's. */
export async function countUsage(
  rows: AsyncIterable<StoredRow> | Iterable<StoredRow>,
  manifest: Manifest,
): Promise<Usage> {
  const usage: Usage = { calls: 0, groups: new Map(), members: new Map(), leftOut: new Map() };
  const writers = groupBy(
    manifest.entries.filter(({ kind }) => kind !== "read"),
    ({ capability }) => [capability],
  );
  let kept = 0;

  /** Returns why the call is left out, if it is. */
  function count(row: StoredRow, { codes, policySaid, concealed }: DecisionBody): string | undefined {
    const payload = payloadOf(row);
    const call = payload && proposedCall(payload);
    if (!call) return "the record no longer has their arguments";
    if (codes[0] === "observed" && codes[1] === "denied") return "a deny rule forbids them";
    // A command would read a mask as several words.
    const action = concealed ? withSamples(call.action, SAMPLE_TOKEN) : call.action;
    const admitted = manifest.admit({ ...call, action: { ...action, pin: undefined } }, concealed);
    if (!admitted.admitted) return `the manifest refuses them as ${admitted.reason.code}`;
    const { capability, name } = admitted.entry;
    const found = needsOf(admitted, writers.get(capability)?.[0]!.name);
    if (!found) return "no narrow grant can cover them";
    if (found.needs.some(({ value }) => value.includes(SAMPLE_TOKEN)))
      return "their grant would hold a secret";
    const roles = [...new Set(call.subject.roles)].sort();
    if (roles.length === 0) return "their subject has no role";

    const wasHeld =
      policySaid === "approval" || codes.includes("approval_required") || codes.includes("tainted");
    const doubt = found.doubt ?? (wasHeld ? "an approval or a label restricts them today" : undefined);
    const terms = { roles, capability, doubt, sensitivity: found.sensitivity };
    const key = JSON.stringify(Object.values(terms));
    const group: Group = usage.groups.get(key) ?? { ...terms, calls: 0, tools: new Set(), needs: new Map() };
    const added =
      Number(group.calls === 0) + found.needs.filter((need) => !group.needs.has(keyOf(need))).length;
    if (added > 0 && kept + added > MAX_KEPT)
      return `the record has over ${MAX_KEPT} different places; narrow --since or --server`;
    kept += added;
    usage.groups.set(key, group);
    addCall(group, name, found.needs, call.subject);
    for (const role of roles) {
      const members = usage.members.get(role) ?? new Set();
      if (members.size < MAX_KEPT) usage.members.set(role, members.add(call.subject.id));
    }
  }

  for await (const row of rows) {
    if (row.type !== "decision" || !row.allow) continue;
    const body = JSON.parse(row.body) as DecisionBody;
    if (body.api === "opa") continue;
    usage.calls++;
    const why = count(row, body);
    if (why) usage.leftOut.set(why, (usage.leftOut.get(why) ?? 0) + 1);
  }
  return usage;
}

function addCall(group: Group, tool: string, needs: Need[], { id, tenant }: Subject): void {
  group.calls++;
  group.tools.add(tool);
  const counted = new Set<string>();
  for (const need of needs) {
    // A call that names ten files of one folder counts once.
    const calls = Number(!counted.has(keyOf(need)));
    addNeed(group.needs, { ...need, calls, tools: [tool], subject: { id, tenant } });
    counted.add(keyOf(need));
  }
}

/** Two different files in one folder become that folder. */
export function addNeed(needs: Group["needs"], need: CountedNeed): void {
  const known = needs.get(keyOf(need));
  if (!known) return void needs.set(keyOf(need), need);
  Object.assign(known, totalOf([known, need]));
  if (known.value !== need.value) known.value = need.folder!;
  for (const field of ["id", "tenant"] as const)
    if (known.subject[field] !== need.subject[field]) known.subject[field] = undefined;
}

export function totalOf(items: { calls: number; tools: Iterable<string> }[]): {
  calls: number;
  tools: string[];
} {
  return {
    calls: items.reduce((sum, { calls }) => sum + calls, 0),
    tools: [...new Set(items.flatMap(({ tools }) => [...tools]))],
  };
}

function keyOf({ key, value, folder }: Need): string {
  return folder === undefined ? `${key} ${value}` : `${key} in ${folder}`;
}
