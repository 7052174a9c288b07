import { send, sentence } from "../api.js";
import { type Content, fill, h, literal, separated } from "../dom.js";
import { count, plural, span } from "../format.js";
import { field, form, input, select } from "../parts/controls.js";
import { foldedJson } from "../parts/json.js";
import { callout, card, empty, facts, heading } from "../parts/layout.js";
import { mark, reasonList } from "../parts/marks.js";
import { readableJson } from "../reveal.js";
import type { Call, Trial, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";

const METHODS = { "tools/call": "Tool", "resources/read": "Resource", "prompts/get": "Prompt" };
const SENSITIVITIES = {
  "": "Not stated",
  public: "Public",
  internal: "Internal",
  confidential: "Confidential",
  critical: "Critical",
};
const ANSWERS = {
  allow: ["good", "Would allow"],
  deny: ["bad", "Would deny"],
  need_approval: ["waiting", "Would wait for approval"],
} as const;

/** Passed in memory, since arguments don't belong in an address. */
let handedOver: Call | undefined;

export function tryAgain(call: Call): void {
  handedOver = call;
  location.hash = href("try");
}

export function tryPage({ viewer }: Visit): Content {
  const earlier = handedOver;
  handedOver = undefined;
  const result = h("div.stack", { "aria-live": "polite" });
  fill(
    result,
    card("Answer", empty("Nothing tried yet", "The active policy's answer and its reasons appear here.")),
  );
  let latest = 0;

  async function attempt(values: Record<string, string>): Promise<void> {
    const turn = ++latest;
    fill(result, h("div.loading", {}, "Asking…"));
    let answer: Content;
    try {
      answer = describe(await send<Trial>("POST", "/v1/try", requestOf(values, earlier)));
    } catch (error) {
      answer = callout("error", "This call could not be tried.", sentence(error));
    }
    if (turn === latest) fill(result, answer);
  }

  const proposal = form("stack", (values) => void attempt(values), callFields(viewer, earlier));
  return [
    heading(
      "Try a call",
      "Ask the active policy. Nothing runs, is recorded or is spent, and no ticket is issued.",
    ),
    h("div.columns.two", {}, card("Call", proposal), result),
  ];
}

function callFields(viewer: Viewer, earlier: Call | undefined): Content {
  const { subject, action, resource, environment } = earlier ?? {};
  const bindable = (name: "tenant" | "server", value: string | undefined): HTMLElement =>
    input(name, viewer[name] ?? value, { readonly: viewer[name] !== undefined });
  const args = h("textarea", { name: "arguments", rows: "8", spellcheck: "false" });
  args.value = readableJson(action?.arguments ?? {});
  return [
    h(
      "div.fields",
      {},
      field("Subject", input("subject", subject?.id, { required: true })),
      field("Roles", input("roles", subject?.roles?.join(", "), { placeholder: "analyst, oncall" })),
      field("Tenant", bindable("tenant", subject?.tenant)),
      field("Agent", input("agent", subject?.agent)),
      field("Server", bindable("server", environment?.server)),
      field("Name", input("name", action?.name, { required: true, placeholder: "read_text_file" })),
      field("Type", select("method", METHODS, action?.method)),
      field("Sensitivity", select("sensitivity", SENSITIVITIES, resource?.sensitivity)),
      field("Working folder", input("cwd", environment?.cwd)),
      field("Home folder", input("home", environment?.home)),
    ),
    field("Arguments, as JSON", args),
    h("div.actions", {}, h("button.primary", {}, "Try")),
  ];
}

/** Fields that the form lacks are copied from the `earlier` call. The service reads "" as left out. */
function requestOf(values: Record<string, string>, earlier: Call | undefined): string {
  const { subject: id, roles = "", tenant, agent, server, name, method, sensitivity, cwd, home } = values;
  const context = JSON.stringify({
    subject: {
      ...earlier?.subject,
      id,
      roles: roles
        .split(/\s*,\s*/)
        .map((role) => role.trim())
        .filter(Boolean),
      tenant,
      agent,
    },
    resource: sensitivity || earlier?.resource ? { ...earlier?.resource, sensitivity } : undefined,
    environment: { ...earlier?.environment, server, cwd, home },
  });
  // The arguments go as typed, so that the browser rounds no number on the way.
  const args = values.arguments!.trim() || "{}";
  try {
    JSON.parse(args);
  } catch (cause) {
    throw new Error(`the arguments are not JSON: ${(cause as Error).message}`, { cause });
  }
  const action = `{"arguments":${args},${JSON.stringify({ name, method }).slice(1)}`;
  return `{"action":${action},${context.slice(1)}`;
}

function describe({
  would,
  reasons,
  revision,
  grant,
  approval,
  budget,
  maskedFields,
  input,
}: Trial): Content {
  const [state, label] = ANSWERS[would];
  const terms = facts({
    Revision: literal(revision),
    [would === "deny" ? "Nearest grant" : "Grant"]: grant && literal(grant),
    Approval: approval && [
      separated(
        [approval.roles, ...(approval.and_roles ?? [])].map((anyOf) => separated(anyOf.map(literal), " or ")),
        ", who is also ",
      ),
      `, within ${span(approval.expires)}`,
    ],
    Budget: budget && [
      "calls" in budget ? plural(budget.calls, "call") : [`${count(budget.max)} of `, literal(budget.sum)],
      ` in ${span(budget.per)}`,
    ],
    "Masked fields": Boolean(maskedFields?.length) && separated(maskedFields!.map(literal)),
  });
  const caveat = "A real call can still be refused as a repeat, or because its budget is spent.";
  return [
    card(mark(state, label), [reasonList(reasons), terms, would !== "deny" && h("footer.faint", {}, caveat)]),
    input && foldedJson("Input, as the policy saw it", input),
  ];
}
