// One hook event, as every supported agent sends it.
import { isAbsolute } from "node:path";
import { isObject, type JsonObject } from "../typescript/src/enforce/index.js";

export interface HookEvent {
  name: string;
  session: string;
  cwd: string;
  tool: string;
  input: JsonObject;
  /** Absent for an agent that gives its calls no id. */
  callId?: string;
  /** The whole event, for the fields that only one agent has. */
  raw: JsonObject;
}

/** A call whose meaning the hook can't be sure of. The message tells the model how to rephrase it. */
export class UnclearCall extends Error {}

export function parseEvent(json: string): HookEvent {
  let raw: unknown;
  try {
    raw = JSON.parse(json.replace(/^\uFEFF/, ""));
  } catch {
    throw new Error("the event on standard input is not JSON");
  }
  if (!isObject(raw)) throw new Error("the event is not an object");
  const text = (field: string): string => {
    if (typeof raw[field] === "string" && raw[field] !== "") return raw[field];
    throw new Error(`the event has no ${field}`);
  };
  const [name, session, cwd, tool] = [
    text("hook_event_name"),
    text("session_id"),
    text("cwd"),
    text("tool_name"),
  ];
  if (!isAbsolute(cwd)) throw new Error("the event's cwd is not an absolute path");
  if (!isObject(raw.tool_input)) throw new Error("the event has no tool_input");
  const callId = typeof raw.tool_use_id === "string" ? raw.tool_use_id : undefined;
  return { name, session, cwd, tool, input: raw.tool_input, callId, raw };
}

export function requiredText(input: JsonObject, field: string): string {
  const value = input[field];
  if (typeof value !== "string") throw new UnclearCall(`${field} must be text`);
  return value;
}

/** Agents take null and empty text for a missing argument. */
export function optionalText(input: JsonObject, field: string): string | undefined {
  return (input[field] ?? "") === "" ? undefined : requiredText(input, field);
}
