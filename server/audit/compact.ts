// A decision's payload holds the request and the policy's input, which mostly repeats it. The table gets a compact
// form with only what the input adds. Digests and exports are of the full form, so the way back is kept for good.
import type { Call, Sensitivity } from "../call.js";
import { isJsonObject, type JsonObject } from "../json/value.js";
import type { DecisionPayload } from "./stored.js";

/** What the policy's input has beside the request and the identity. */
export interface Added {
  time: string;
  /** Present if normalizing changed it. */
  name?: string;
  /** Only those that normalizing changed or filled in. */
  arguments?: JsonObject;
  capability?: string;
  kind?: string;
  owner?: string;
  sensitivity?: Sensitivity;
  targets?: JsonObject[];
  labels?: string[];
  verified?: true;
}

/** The request goes under another name, so that the first release can't take it for the normalized call. */
export interface CompactPayload extends Pick<DecisionPayload, "identity" | "reasons"> {
  salt: string;
  call: NonNullable<DecisionPayload["request"]>;
  added: Added;
}

interface Input {
  subject: { verified: boolean };
  action: Pick<Added, "arguments" | "capability" | "kind" | "owner"> & { name: string };
  resource?: Call["resource"];
  targets?: JsonObject[];
  environment: Pick<Added, "time" | "labels">;
}

type Sent = Pick<CompactPayload, "call" | "identity">;

const COMPACT_START = /^\{"salt":"[\w-]+","call":/;

/** What `input` adds to the request, or undefined if that would not give its JSON back byte for byte. */
export function addedBy(input: Input, sent: Sent): Added | undefined {
  const { subject, action, resource, targets, environment } = input;
  const added: Added = {
    time: environment.time,
    name: action.name === sent.call.action?.name ? undefined : action.name,
    arguments: changedArguments(sent.call.action?.arguments, action.arguments),
    capability: action.capability,
    kind: action.kind,
    owner: action.owner,
    sensitivity:
      resource?.sensitivity === sent.call.resource?.sensitivity ? undefined : resource?.sensitivity,
    targets,
    labels: environment.labels,
    verified: subject.verified || undefined,
  };
  return isSameJson(inputOf(sent, added), input) ? added : undefined;
}

/** Whether both are written as the same text. It is quick, because they share most of their parts. */
function isSameJson(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (!isJsonObject(one) || !isJsonObject(other)) return JSON.stringify(one) === JSON.stringify(other);
  const keys = Object.keys(one).filter((key) => one[key] !== undefined);
  const otherKeys = Object.keys(other).filter((key) => other[key] !== undefined);
  return (
    keys.length === otherKeys.length &&
    keys.every((key, index) => key === otherKeys[index] && isSameJson(one[key], other[key]))
  );
}

function changedArguments(
  sent: JsonObject | undefined,
  normalized: JsonObject | undefined,
): JsonObject | undefined {
  if (!sent || !normalized || sent === normalized) return sent ? undefined : normalized;
  const changed = Object.entries(normalized).filter(([name, value]) => !isSameJson(value, sent[name]));
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

function inputOf({ call, identity }: Sent, added: Added): object {
  const { id, type, roles, tenant, agent, properties } = identity?.subject ?? call.subject!;
  const { action, resource, environment } = call;
  const { time, name = action!.name, capability, kind, owner, targets, labels } = added;
  const sensitivity = added.sensitivity ?? resource?.sensitivity;
  return {
    subject: { id, type, roles, tenant, agent, properties, verified: added.verified ?? false },
    action: {
      name,
      method: action!.method,
      arguments: added.arguments ? { ...action!.arguments, ...added.arguments } : action!.arguments,
      properties: action!.properties,
      capability,
      kind,
      owner,
    },
    resource: (resource ?? sensitivity) && {
      type: resource?.type,
      id: resource?.id,
      tenant: resource?.tenant,
      sensitivity,
      properties: resource?.properties,
    },
    targets,
    environment: {
      server: identity?.server ?? environment?.server,
      session: environment?.session,
      cwd: environment?.cwd,
      home: environment?.home,
      properties: environment?.properties,
      time,
      labels,
    },
    tool: name,
    user: { role: roles?.[0] },
    timestamp: time,
  };
}

function expand(compact: CompactPayload): DecisionPayload & { salt: string } {
  const { salt, call, identity, added, reasons } = compact;
  return { salt, request: call, identity, input: inputOf(compact, added) as JsonObject, reasons };
}

/** Reads a decision's payload in either form. */
export function parsePayload(stored: string): DecisionPayload {
  const parsed: unknown = JSON.parse(stored);
  return COMPACT_START.test(stored) ? expand(parsed as CompactPayload) : (parsed as DecisionPayload);
}

/** The text that a row's digest covers. Text that Octroi did not write is left as it is, and so fails to verify. */
export function fullPayload(stored: string): string {
  if (!COMPACT_START.test(stored)) return stored;
  try {
    const { salt, call, identity, added, reasons } = JSON.parse(stored) as CompactPayload;
    const compact = { salt, call, identity, added, reasons };
    return JSON.stringify(compact) === stored ? JSON.stringify(expand(compact)) : stored;
  } catch {
    return stored;
  }
}
