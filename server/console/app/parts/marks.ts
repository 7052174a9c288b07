// Every state has a word and a shape of its own, as well as a colour.
import { type Content, h, literal } from "../dom.js";
import { moment } from "../format.js";
import type { Decision, Reason } from "../shapes.js";

export type State = "good" | "bad" | "waiting" | "neutral";

export function mark(state: State, label: string): HTMLElement {
  return h(`span.mark.${state}`, {}, label);
}

export function verdict(allow: boolean): HTMLElement {
  return allow ? mark("good", "Allow") : mark("bad", "Deny");
}

export function kindTag(kind: string | undefined): Content {
  return kind ? h("span.tag", { "data-kind": kind }, kind) : literal(undefined);
}

export function time(iso: string): HTMLElement {
  return h("time", { datetime: iso, title: iso }, moment(iso));
}

export function toolName(server: string | null | undefined, tool: string | null | undefined): Content {
  return [server != null && h("span.faint", {}, literal(server), " / "), literal(tool)];
}

export function reasonList(reasons: Reason[]): HTMLElement {
  const items = reasons.map(({ code, message }) => h("li", {}, literal(code), h("span", {}, message)));
  return h("ol.reasons", {}, items);
}

const OUTCOMES: Record<string, string> = { ok: "Ran", error: "Failed", not_run: "Not run" };

export function outcomeMark({ allow, outcome, canary }: Decision): Content {
  if (canary) return mark("bad", "Canary");
  if (outcome) return h(outcome.status === "error" ? "strong" : "span", {}, OUTCOMES[outcome.status]);
  return h("span.faint", {}, allow ? "Unknown" : "–");
}

export const KIND_CHOICES = { read: "Read", write: "Write", destructive: "Destructive" };
