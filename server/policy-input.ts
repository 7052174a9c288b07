// What a policy sees. Policies depend on this shape, and the record rebuilds stored inputs with it, byte for byte. So a
// member may only be added, and must be absent when its source is.
import type { Action, Call, Environment, Kind, Resource, Sensitivity, Subject } from "./call.js";
import type { JsonObject } from "./json/value.js";

/** All that the input has beside the call. The name, arguments and sensitivity replace the call's own. */
export interface Added {
  time: string;
  name?: string;
  arguments?: JsonObject;
  capability?: string;
  kind?: Kind;
  owner?: string;
  sensitivity?: Sensitivity;
  targets?: JsonObject[];
  labels?: string[];
  verified?: true;
  observing?: true;
}

export interface PolicyInput {
  subject: Subject & { verified: boolean };
  action: Omit<Action, "pin"> & Pick<Added, "capability" | "kind" | "owner">;
  resource?: Resource;
  targets?: JsonObject[];
  environment: Environment & Pick<Added, "time" | "labels" | "observing">;
  tool: string;
  user: { role?: string };
  timestamp: string;
}

/** A member that is undefined here is absent from the JSON. */
export function buildInput({ subject, action, resource, environment }: Call, added: Added): PolicyInput {
  const { id, type, roles, tenant, agent, properties } = subject;
  const { time, name = action.name, capability, kind, owner, sensitivity = resource?.sensitivity } = added;
  return {
    subject: { id, type, roles, tenant, agent, properties, verified: added.verified ?? false },
    action: {
      name,
      method: action.method,
      arguments: added.arguments ?? action.arguments,
      properties: action.properties,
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
    targets: added.targets,
    environment: {
      server: environment?.server,
      session: environment?.session,
      cwd: environment?.cwd,
      home: environment?.home,
      properties: environment?.properties,
      time,
      labels: added.labels,
      sandbox: environment?.sandbox,
      canConfirm: environment?.canConfirm,
      observing: added.observing,
    },
    tool: name,
    user: { role: roles?.[0] },
    timestamp: time,
  };
}
