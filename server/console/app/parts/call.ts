import { type Content, h, literal, separated } from "../dom.js";
import { plural } from "../format.js";
import { countHidden } from "../reveal.js";
import type { Call, Facet } from "../shapes.js";
import { href, isSearchable } from "../visit.js";
import { callout, facts } from "./layout.js";
import { kindTag } from "./marks.js";

const MAX_ROLES = 20;

/** The call's subject, server and tool. With `linked`, each name links to its decisions. */
export function callFacts(
  { subject, action, resource, environment }: Call,
  linked: boolean,
  more: Record<string, Content> = {},
): Content {
  const name = (facet: Facet, value: string | undefined): Content => {
    if (!linked || !isSearchable(value)) return value && literal(value);
    return h("a", { href: href("decisions", { [facet]: value }) }, literal(value));
  };
  const roles = subject?.roles ?? [];
  const unlisted = roles.length > MAX_ROLES && ` and ${roles.length - MAX_ROLES} more`;
  return facts({
    Subject: name("subject", subject?.id),
    Roles: roles.length > 0 && [separated(roles.slice(0, MAX_ROLES).map(literal)), unlisted],
    Tenant: name("tenant", subject?.tenant),
    Agent: name("agent", subject?.agent),
    Session: name("session", environment?.session),
    Server: name("server", environment?.server),
    Tool: name("tool", action.name),
    Method: action.method !== "tools/call" && action.method && literal(action.method),
    Kind: action.kind && kindTag(action.kind),
    Capability: action.capability && literal(action.capability),
    Sensitivity: resource?.sensitivity,
    "Working folder": environment?.cwd && literal(environment.cwd),
    ...more,
  });
}

/** It counts the whole call, also the parts that are not drawn yet. */
export function hiddenWarning(call: object | undefined): Content {
  const hidden = countHidden(call);
  const title = `This call holds ${plural(hidden, "hidden character")}.`;
  const text =
    "Invisible and direction-changing characters can disguise what it does. Each is shown as its code.";
  return hidden > 0 && callout("warning", title, text);
}
