// Every state has a word and a shape of its own, as well as a colour.
import { type Content, h, literal, tag } from "../dom.js";
import { moment } from "../format.js";
import type { Decision, Reason } from "../shapes.js";

export type State = "good" | "bad" | "waiting" | "neutral";

export function mark(state: State, label: string): Content {
  return tag(`span.mark.${state}`, label);
}

const EFFECTS = {
  allow: ["good", "Allow"],
  deny: ["bad", "Deny"],
  confirm: ["waiting", "Confirm"],
  approval: ["waiting", "Approval"],
} as const;

export function effectMark(effect: keyof typeof EFFECTS): Content {
  const [state, label] = EFFECTS[effect];
  return mark(state, label);
}

/** An observed call ran, but would not have once its server is enforced. */
export function answerMark({ allow, confirm, reasons }: Decision): Content {
  if (confirm) return effectMark("confirm");
  return reasons[0]?.code === "observed" ? mark("waiting", "Observed") : effectMark(allow ? "allow" : "deny");
}

export function kindTag(kind: string | undefined): Content {
  return kind ? h("span.tag", { "data-kind": kind }, kind) : literal(undefined);
}

export function time(iso: string): Content {
  return h("time", { datetime: iso, title: iso }, moment(iso));
}

export function toolName(server: string | null | undefined, tool: string | null | undefined): Content {
  return [server != null && tag("span.faint", literal(server), " / "), literal(tool)];
}

export function reasonList(reasons: Reason[]): Content {
  const items = reasons.map(({ code, message }) => tag("li", literal(code), tag("span", message)));
  return tag("ol.reasons", items);
}

const OUTCOMES: Record<string, string> = { ok: "Ran", error: "Failed", not_run: "Not run" };

export function outcomeMark({ allow, confirm, outcome, canary }: Decision): Content {
  const status = outcome
    ? tag(outcome.status === "error" ? "strong" : "span", OUTCOMES[outcome.status])
    : tag("span.faint", allow || confirm ? "Unknown" : "–");
  return [tag("div", status), canary && mark("bad", "Canary")];
}

export const KIND_CHOICES = { read: "Read", write: "Write", destructive: "Destructive" };
