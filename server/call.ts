// The vocabulary of a tool call, shared by every layer. A fact that was left out is absent, never "".
import type * as Messages from "../clients/typescript/src/messages.js";
import type { RawJson } from "./json/raw.js";
import type { JsonObject } from "./json/value.js";

/** In rising order. */
export const SENSITIVITIES = ["public", "internal", "confidential", "critical"] as const;
export type Sensitivity = (typeof SENSITIVITIES)[number];

export function exceeds(sensitivity: Sensitivity, limit: Sensitivity): boolean {
  return SENSITIVITIES.indexOf(sensitivity) > SENSITIVITIES.indexOf(limit);
}

export const KINDS = ["read", "write", "destructive"] as const;
export type Kind = (typeof KINDS)[number];

/** The client declares the messages. In the service, their free-form members are known to be JSON. */
type Parsed<Message> = {
  [Key in keyof Message]: Key extends "arguments" | "properties" ? JsonObject | undefined : Message[Key];
};

export type Subject = Parsed<Messages.Subject>;
export type Resource = Parsed<Messages.Resource>;
export type Environment = Parsed<Messages.Environment>;
export type Sandbox = Messages.Sandbox;
export type Reason = Messages.Reason;

export interface Action extends Parsed<Messages.Action> {
  method: string;
  /** From AuthZEN, whose actions have them. */
  properties?: JsonObject;
}

export interface Decision extends Parsed<Omit<Messages.Decision, "subject" | "previous">> {
  subject?: Subject;
  previous?: { decisionId: string; result?: RawJson };
}

/** A proposed call whose subject is known. */
export interface Call {
  subject: Subject;
  action: Action;
  resource?: Resource;
  environment?: Environment;
}
