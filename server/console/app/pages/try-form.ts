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
  const text = (label: string, name: string, more = {}): Content =>
    field(label, input(name, values[name], more));
  const bindable = (label: string, name: "tenant" | "server"): Content =>
    field(label, input(name, viewer[name] ?? values[name], { readOnly: viewer[name] !== undefined }));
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

/** The form's values for a recorded call. What has no field of its own goes in `rest`. */
export function valuesFor({ request, identity }: Decision): Values {
  const { id = "", roles = [], tenant, agent, ...subject } = identity?.subject ?? request?.subject ?? {};
  const { name, method, arguments: args = {}, ...action } = request?.action ?? {};
  const { sensitivity, ...resource } = request?.resource ?? {};
  const { server, cwd, home, canConfirm, ...environment } = request?.environment ?? {};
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
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${what} not JSON: ${(cause as Error).message}`, { cause });
  }
}

/** The service reads "" as left out. */
export function requestOf(values: Values): string {
  const { subject: id, roles = "", tenant, agent, server, name, method, sensitivity, cwd, home } = values;
  const rest = parse(values.rest!.trim() || "{}", "the rest of the request is") as Record<
    string,
    object | undefined
  >;
  // A role that holds a comma is written in a JSON list.
  const roleList = roles.startsWith("[") ? parse(roles, "the roles are") : splitRoles(roles);
  const { action, ...context } = {
    ...rest,
    subject: { ...rest.subject, id, roles: roleList, tenant, agent },
    action: { ...rest.action, name, method },
    resource: sensitivity || rest.resource ? { ...rest.resource, sensitivity } : undefined,
    environment: { ...(values.canConfirm && { canConfirm: true }), ...rest.environment, server, cwd, home },
    ...(values.sandbox && { sandbox: true }),
  };
  // The arguments go as typed, so that the browser rounds no number on the way.
  const args = values.arguments!.trim() || "{}";
  parse(args, "the arguments are");
  return `{"action":{"arguments":${args},${JSON.stringify(action).slice(1)},${JSON.stringify(context).slice(1)}`;
}
