import type { Call } from "../call.js";
import { placesIn, pointersMeet } from "../json/places.js";
import { parsePointer } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import type { ReasonCode } from "../reasons.js";
import { highest, highestOf, UNCLASSIFIED } from "../targets/classification.js";
import { deriveTargets, type TargetRule } from "../targets/derive.js";
import { describeFile } from "../targets/file/file.js";
import { InvalidTarget, type Scope } from "../targets/target.js";
import type { Path } from "./arguments/subschemas.js";
import type { ArgumentCheck } from "./arguments/validator.js";
import type { Grant } from "./context.js";
import type { Admitted, Entry, Refused } from "./manifest.js";

/** An entry with what it takes to check a call to it. */
export interface Gate {
  entry: Entry;
  checkArguments: ArgumentCheck;
  targetRules: readonly TargetRule[];
  scope: Scope;
  /** Absent when the settings have no grants, and the policy alone knows. */
  grants?: readonly Grant[];
}

/** Where a call's name leads. `path` is the file that a resource's URI names. */
export interface Route {
  gate?: Gate;
  name: string;
  path?: string;
  /** Why the name could not be read. */
  fault?: string;
}

/** Tenants come first, since observe mode lets an unlisted call through. */
export function admit(
  call: Call,
  { gate, name, path, fault }: Route,
  masked?: boolean,
  now = 0,
): Admitted | Refused {
  const refuse = (code: ReasonCode, message: string): Refused => ({
    admitted: false,
    ...(gate && { entry: gate.entry }),
    reason: { code, message },
  });
  const { subject, action, resource } = call;
  const sent = action.arguments ?? {};
  if (resource?.tenant !== undefined && resource.tenant !== subject.tenant) {
    return refuse("cross_tenant", "The resource does not belong to your tenant.");
  }
  if (fault !== undefined) return refuse("invalid_target", `The URI ${fault}.`);
  if (!gate) return refuse("unknown_tool", "The manifest does not list this for this server.");

  const checked = gate.checkArguments(sent, masked);
  const foreign = foreignTenant(gate, typeof checked === "string" ? sent : checked.value, subject.tenant);
  if (foreign) return refuse("cross_tenant", `The argument ${foreign.from} must name your own tenant.`);
  const { pins } = gate.entry;
  if (!masked && action.pin !== undefined && pins.length > 0 && !pins.includes(action.pin)) {
    return refuse("unknown_tool", "The definition has changed since it was reviewed.");
  }
  if (typeof checked === "string") {
    const fault = mayKnowSchema(gate, subject, now) ? checked : "The arguments are not valid.";
    return refuse("invalid_arguments", fault);
  }

  try {
    const checkedCall = { ...call, action: { ...action, arguments: checked.value } };
    const { targets, arguments: normalized } = deriveTargets(gate.targetRules, checkedCall);
    const files = path === undefined ? [] : describeFile({ path, recursive: true }, gate.scope, call);
    targets.push(...files.map((file) => ({ ...file, from: "uri" })));
    const levels = targets.map(({ sensitivity = UNCLASSIFIED }) => sensitivity);
    const sensitivity = highest(resource?.sensitivity, highestOf(levels));
    const defaults = checked.defaults.filter((place) => !shapesTarget(gate, place));
    return { admitted: true, entry: gate.entry, name, arguments: normalized, defaults, targets, sensitivity };
  } catch (error) {
    if (!(error instanceof InvalidTarget)) throw error;
    return refuse("invalid_target", error.message);
  }
}

/** Whether the value at `place` names a target, or the folder that a command runs in. */
function shapesTarget({ targetRules }: Gate, place: Path): boolean {
  return targetRules
    .flatMap(({ path, cwd }) => (cwd === undefined ? [path] : [path, parsePointer(cwd)]))
    .some((path) => pointersMeet(path, place.map(String)));
}

/** A fault can quote the schema, which is hidden from whoever has no grant for the tool. */
function mayKnowSchema({ grants }: Gate, { id, roles = [] }: Call["subject"], now: number): boolean {
  const isHeld = (grant: Grant) =>
    grant.roles.some((role) => roles.includes(role)) &&
    (grant.subjects?.includes(id) ?? true) &&
    (!grant.expires || Date.parse(grant.expires) > now);
  return grants?.some(isHeld) ?? true;
}

function foreignTenant({ targetRules }: Gate, args: JsonObject, tenant?: string): TargetRule | undefined {
  return targetRules.find(
    ({ type, path }) =>
      type === "tenant" &&
      placesIn(args, path).some(({ value }) => [value ?? []].flat().some((named) => named !== tenant)),
  );
}
