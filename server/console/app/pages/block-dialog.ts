import { send } from "../api.js";
import { type Content, fill, h, literal } from "../dom.js";
import { confirmThen } from "../parts/confirm.js";
import { field, input, select } from "../parts/controls.js";
import { KIND_CHOICES } from "../parts/marks.js";
import type { Viewer } from "../shapes.js";

const FIELDS = {
  subject: "Subject",
  agent: "Agent",
  session: "Session",
  server: "Server",
  tool: "Tool",
  kind: "Kind",
};
const SPANS = {
  "": "Until lifted",
  "15m": "15 minutes",
  "1h": "1 hour",
  "4h": "4 hours",
  "24h": "24 hours",
  "7d": "7 days",
};

interface Context {
  /** Names from the record. They never pass through a text box, which would drop a line break. */
  known?: Record<string, string | undefined>;
  tenant?: string;
  after?: () => void;
}

export function askToBlock(viewer: Viewer, { known, tenant, after }: Context): void {
  const what = select(
    "field",
    Object.fromEntries(Object.entries(FIELDS).filter(([name]) => !known || known[name])),
  );
  const typed = input("value", "", { required: true });
  const kind = select("kind", KIND_CHOICES, "destructive");
  const scope = known
    ? select("scope", { ...(tenant && { own: "This call's tenant" }), all: "Every tenant" })
    : input("tenant", "", { placeholder: "Every tenant" });
  const valueField = h("div.slot");
  const effect = h("div.callout.warning");

  const valueControl = (): HTMLInputElement | HTMLSelectElement => (what.value === "kind" ? kind : typed);
  const value = (): string => known?.[what.value] ?? valueControl().value;
  const within = (): string | undefined =>
    viewer.tenant ?? (known ? (scope.value === "own" ? tenant : undefined) : scope.value || undefined);
  const describe = (): unknown => fill(effect, effectOf(what.value, value(), within()));
  const placeValue = (): unknown => fill(valueField, !known && field("Value", valueControl()));

  what.addEventListener("input", placeValue);
  placeValue();
  describe();
  confirmThen({
    title: "Add a block",
    content: [
      h(
        "div.fields",
        { input: describe },
        field("What to block", what),
        valueField,
        viewer.tenant === undefined && field("Tenant", scope),
        field("For", select("for", SPANS)),
      ),
      field("Reason, for the record", input("reason", "", { required: true, maxlength: "1000" })),
      effect,
    ],
    verb: "Block",
    tone: "danger",
    async act({ reason, for: span }) {
      await send("POST", "/v1/blocks", {
        [what.value]: value(),
        tenant: within(),
        reason,
        for: span || undefined,
      });
      return "The block is in force.";
    },
    after,
  });
}

function effectOf(name: string, value: string, tenant: string | undefined): Content {
  const which = value === "" ? `this ${name}` : [`the ${name} `, literal(value)];
  const where = tenant === undefined ? "every tenant" : ["the tenant ", literal(tenant)];
  return h("p", {}, "Every call with ", which, " in ", where, " is denied at once, and its approvals end.");
}
