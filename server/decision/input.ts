// What a policy sees. Policies depend on this shape, so it only ever grows.
import type { Action, Call, Environment, Kind, Resource, Subject } from "../call.js";
import type { JsonObject } from "../json/value.js";
import type { Admitted } from "../manifest/manifest.js";
import { isoTime } from "../time/clock.js";

/** What the service knows of a call, and no caller can claim. */
export interface Facts {
  now: number;
  verified: boolean;
  labels?: string[];
  /** The caller's id, so that the worker is shared fairly between callers. The policy does not see it. */
  callerId?: string;
}

export interface PolicyInput {
  subject: Subject & { verified: boolean };
  action: Omit<Action, "pin"> & { capability?: string; kind?: Kind; owner?: string };
  resource?: Resource;
  targets?: JsonObject[];
  environment: Environment & { time: string; labels?: string[] };
  tool: string;
  user: { role?: string };
  timestamp: string;
}

/** A member that is undefined here is absent from the JSON. */
export function policyInput(call: Call, admitted: Partial<Admitted> | undefined, facts: Facts): PolicyInput {
  const { subject, action, resource, environment } = call;
  const { id, type, roles, tenant, agent, properties } = subject;
  const { entry, name = action.name, sensitivity } = admitted ?? {};
  const time = isoTime(facts.now);
  return {
    subject: { id, type, roles, tenant, agent, properties, verified: facts.verified },
    action: {
      name,
      method: action.method,
      arguments: admitted?.arguments ?? action.arguments,
      properties: action.properties,
      capability: entry?.capability,
      kind: entry?.kind,
      owner: entry?.owner,
    },
    resource: sensitivity ? Object.assign({}, resource, { sensitivity }) : resource,
    targets: admitted?.targets,
    environment: {
      server: environment?.server,
      session: environment?.session,
      cwd: environment?.cwd,
      home: environment?.home,
      properties: environment?.properties,
      time,
      labels: facts.labels?.length ? facts.labels : undefined,
    },
    tool: name,
    user: { role: roles?.[0] },
    timestamp: time,
  };
}
