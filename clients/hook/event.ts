// One hook event, under the names that Claude Code, Codex and Gemini CLI give its fields.
import { isAbsolute } from "node:path";
import { isObject, type JsonObject } from "../typescript/src/enforce/index.js";

export interface HookEvent {
  name: string;
  session: string;
  cwd: string;
  /** Empty, as `input` is, for an event that is not about one call. */
  tool: string;
  input: JsonObject;
  /** Absent for an agent that gives its calls no id. */
  callId?: string;
  /** The whole event, for the fields that only one agent has. */
  raw: JsonObject;
}

/** A call whose meaning the hook can't be sure of. The message tells the model how to rephrase it. */
export class UnclearCall extends Error {}

export function parseEvent(json: string): JsonObject {
  let raw: unknown;
  try {
    raw = JSON.parse(json.replace(/^\uFEFF/, ""));
  } catch {
    throw new Error("the event on standard input is not JSON");
  }
  if (!isObject(raw)) throw new Error("the event is not an object");
  return raw;
}

/** `toolEvents` are the names of the events that are about one call. */
export function readEvent(raw: JsonObject, toolEvents: string[]): HookEvent {
  const [name, session] = [eventText(raw, "hook_event_name"), eventText(raw, "session_id")];
  if (!toolEvents.includes(name))
    return { name, session, cwd: typeof raw.cwd === "string" ? raw.cwd : "", tool: "", input: {}, raw };
  const [cwd, tool] = [eventText(raw, "cwd"), eventText(raw, "tool_name")];
  if (!isAbsolute(cwd)) throw new Error("the event's cwd is not an absolute path");
  if (!isObject(raw.tool_input)) throw new Error("the event has no tool_input");
  const callId = typeof raw.tool_use_id === "string" ? raw.tool_use_id : undefined;
  return { name, session, cwd, tool, input: raw.tool_input, callId, raw };
}

export function eventText(object: JsonObject, field: string): string {
  if (typeof object[field] === "string" && object[field] !== "") return object[field];
  throw new Error(`the event has no ${field}`);
}
