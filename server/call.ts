// The vocabulary of a tool call, shared by every layer. A fact that was left out is absent, never "".
import type { JsonObject } from "./json/value.js";

/** In rising order. */
export const SENSITIVITIES = ["public", "internal", "confidential", "critical"] as const;
export type Sensitivity = (typeof SENSITIVITIES)[number];

export function exceeds(sensitivity: Sensitivity, limit: Sensitivity): boolean {
  return SENSITIVITIES.indexOf(sensitivity) > SENSITIVITIES.indexOf(limit);
}

export const KINDS = ["read", "write", "destructive"] as const;
export type Kind = (typeof KINDS)[number];

export interface Subject {
  id: string;
  type?: string;
  roles?: string[];
  tenant?: string;
  agent?: string;
  properties?: JsonObject;
}

export interface Action {
  /** A tool's or a prompt's name, or a resource's URI. */
  name: string;
  method: string;
  arguments?: JsonObject;
  /** The digest of the tool's live definition, from a caller that can see it. */
  pin?: string;
  /** From AuthZEN, whose actions have them. */
  properties?: JsonObject;
}

export interface Resource {
  type?: string;
  id?: string;
  tenant?: string;
  sensitivity?: Sensitivity;
  properties?: JsonObject;
}

export interface Environment {
  server?: string;
  session?: string;
  /** The tool's working folder. A model can choose it, so it resolves relative paths and grants nothing. */
  cwd?: string;
  /** What `~` stands for. */
  home?: string;
  /** From an enforcer on the tool's disk: for a path or glob that the call names, the other real paths it leads to. */
  resolved?: Record<string, string[]>;
  properties?: JsonObject;
}

/** A proposed call whose subject is known. */
export interface Call {
  subject: Subject;
  action: Action;
  resource?: Resource;
  environment?: Environment;
}

export interface Reason {
  code: string;
  message: string;
}
