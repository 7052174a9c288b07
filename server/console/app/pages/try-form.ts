// The form of Try a call, and the request that it stands for.
import { type Content, h, tag } from "../dom.js";
import { field, input, select, type Values } from "../parts/controls.js";
import { readableJson } from "../reveal.js";
import type { Decision, Viewer } from "../shapes.js";

const METHODS = { "tools/call": "Tool", "resources/read": "Resource", "prompts/get": "Prompt" };
const SENSITIVITIES = {
  "": "Not stated",
  public: "Public",
  internal: "Internal",
  confidential: "Confidential",
  critical: "Critical",
};

const SANDBOXES = { "": "None, or as given below", true: "The one that the grants require" };
const CAN_CONFIRM = { "": "Nobody can be asked", true: "A person can confirm" };

export function callFields(viewer: Viewer, values: Values): Content {
  // A publisher may try any tenant's call.
  const bound: Partial<Viewer> = viewer.rights.includes("publish") ? {} : viewer;
  const text = (label: string, name: string, more = {}): Content =>
    field(label, input(name, values[name], more));
  const bindable = (label: string, name: "tenant" | "server"): Content =>
    field(label, input(name, bound[name] ?? values[name], { readOnly: bound[name] !== undefined }));
  const json = (label: string, name: string, rows: number, hint?: string): Content =>
    field(label, h("textarea", { name, rows, spellcheck: false, defaultValue: values[name] ?? "{}" }), hint);
  return [
    tag(
      "div.fields",
      text("Subject", "subject", { required: true }),
      text("Roles", "roles", { placeholder: "analyst, oncall" }),
      bindable("Tenant", "tenant"),
      text("Agent", "agent"),
      bindable("Server", "server"),
      text("Name", "name", { required: true, placeholder: "read_text_file" }),
      field("Type", select("method", METHODS, values.method)),
      field("Sensitivity", select("sensitivity", SENSITIVITIES, values.sensitivity)),
      text("Working folder", "cwd"),
      text("Home folder", "home"),
      field("Sandbox", select("sandbox", SANDBOXES, values.sandbox)),
      field("At the keyboard", select("canConfirm", CAN_CONFIRM, values.canConfirm)),
    ),
    json("Arguments, as JSON", "arguments", 8),
    json(
      "The rest of the request, as JSON",
      "rest",
      3,
      "Such as the subject's properties, or the tool's pin.",
    ),
    tag("div.actions", tag("button.primary", "Try")),
  ];
}

/** The form's values for a recorded call. What has no field of its own goes in `rest`, but for what the enforcer found on disk. */
export function valuesFor(decision: Decision): Values {
  const { request, identity } = structuredClone(decision);
  const { id = "", roles = [], tenant, agent, ...subject } = identity?.subject ?? request?.subject ?? {};
  const { name, method, arguments: args = {}, ...action } = request?.action ?? {};
  const { sensitivity, ...resource } = request?.resource ?? {};
  const { server, cwd, home, canConfirm, resolved, ...environment } = request?.environment ?? {};
  // The hook repeats the working folder in these, where it would override an edit of that field.
  if (server === "agent" && name === "shell" && args.cwd === cwd) delete args.cwd;
  if (cwd && environment.properties?.repository === cwd) delete environment.properties.repository;
  const rest = Object.entries({ subject, action, resource, environment }).filter(
    ([, part]) => Object.keys(part).length > 0,
  );
  const listed = roles.join(", ");
  const isPlain = JSON.stringify(splitRoles(listed)) === JSON.stringify(roles) && !listed.startsWith("[");
  return {
    ...({
      subject: id,
      tenant,
      agent,
      server: identity?.server ?? server,
      name,
      method,
      sensitivity,
      cwd,
      home,
    } as Values),
    canConfirm: canConfirm ? "true" : "",
    roles: isPlain ? listed : JSON.stringify(roles),
    arguments: readableJson(args),
    rest: readableJson(Object.fromEntries(rest)),
  };
}

function splitRoles(text: string): string[] {
  return text.split(",").flatMap((role) => role.trim() || []);
}

function parse(text: string, what: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (cause) {
    throw new Error(`${what} must be JSON: ${(cause as Error).message}`, { cause });
  }
}

function asObject(value: unknown, what: string): Record<string, unknown> {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return { ...value };
  throw new Error(`${what} must be an object`);
}

/** Adds the fields that are filled in to what was typed as JSON. Neither silently replaces the other. */
function withFields(typed: unknown, what: string, fields: object): Record<string, unknown> {
  const all = asObject(typed ?? {}, what);
  for (const [name, value] of Object.entries(fields).filter(([, each]) => each)) {
    if (name in all && JSON.stringify(all[name]) !== JSON.stringify(value))
      throw new Error(`the form and the JSON differ on ${what}.${name}: give it once`);
    all[name] = value;
  }
  return all;
}

export function requestOf(values: Values): string {
  const {
    subject: id,
    roles: listed = "",
    tenant,
    agent,
    server,
    name,
    method,
    sensitivity,
    cwd,
    home,
  } = values;
  const rest = asObject(parse(values.rest!, "the rest of the request"), "the rest of the request");
  // A role that holds a comma is written in a JSON list.
  const roles = listed.startsWith("[") ? parse(listed, "the roles") : listed && splitRoles(listed);
  const action = withFields(rest.action, "action", { name, method });
  if ("arguments" in action) throw new Error("give the arguments in their own box");
  const canConfirm = Boolean(values.canConfirm);
  const context = {
    ...rest,
    action: undefined,
    subject: withFields(rest.subject, "subject", { id, roles, tenant, agent }),
    resource: sensitivity ? withFields(rest.resource, "resource", { sensitivity }) : rest.resource,
    environment: withFields(rest.environment, "environment", { server, cwd, home, canConfirm }),
    ...(values.sandbox && { sandbox: true }),
  };
  // The arguments go as typed, so that the browser rounds no number on the way.
  const args = values.arguments!.trim() || "{}";
  parse(args, "the arguments");
  return `{"action":{"arguments":${args},${JSON.stringify(action).slice(1)},${JSON.stringify(context).slice(1)}`;
}
