import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, send } from "../api.js";
import { type Content, group, h, literal, tag, use } from "../dom.js";
import { millisecondsOf } from "../format.js";
import { confirmThen } from "../parts/confirm.js";
import { field, input, select, type Values, valuesOf } from "../parts/controls.js";
import { callout } from "../parts/layout.js";
import { useLive } from "../parts/live.js";
import { KIND_CHOICES } from "../parts/marks.js";
import type { Block, BlockList, DecisionPage, Viewer } from "../shapes.js";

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

interface BlockContext {
  /** Names from the record. They never pass through a text box, which would drop a line break. */
  known?: Record<string, string | undefined>;
  tenant?: string;
  after?: () => void;
}

interface Wanted {
  field: string;
  value: string;
  tenant?: string;
}

export async function loadBlocks(): Promise<Block[]> {
  const { blocks, inherited = [] } = await get<BlockList>("/v1/blocks");
  return [...blocks, ...inherited];
}

export function askToBlock(viewer: Viewer, context: BlockContext): void {
  // An older block on the same terms ends sooner, so it doesn't show that this one was added.
  const older = loadBlocks().catch(() => undefined);
  confirmThen({
    title: "Add a block",
    content: use(BlockFields, { viewer, context }),
    verb: "Block",
    tone: "danger",
    act(values) {
      const { field: name, value, tenant } = wantedBy(viewer, context, values);
      if (value === "") throw new Error("the value is blank");
      if (name === "tool" && !context.known && value.includes(" / "))
        throw new Error(
          "a tool is blocked by its own name, on every server: leave out the server and the slash",
        );
      const body = { [name]: value, tenant, reason: values.reason, for: values.for || undefined };
      return send("POST", "/v1/blocks?once=true", body);
    },
    async isDone(values) {
      const { field: name, value, tenant = null } = wantedBy(viewer, context, values);
      const lasts = values.for ? millisecondsOf(values.for) : null;
      const wanted = JSON.stringify([name, value, tenant, values.reason, lasts]);
      const same = (await loadBlocks()).filter((it) => termsOf(it) === wanted);
      const before = lasts === null ? [] : await older;
      if (!before) throw new Error("the earlier blocks are not known");
      return same.some(({ id }) => !before.some((it) => it.id === id));
    },
    done: "The block is in force.",
    after: context.after,
  });
}

function termsOf({ field, value, tenant, reason, createdAt, expiresAt }: Block): string {
  return JSON.stringify([
    field,
    value,
    tenant,
    reason,
    expiresAt && Date.parse(expiresAt) - Date.parse(createdAt),
  ]);
}

/** Typed names are trimmed. One that really has a space at an end can be blocked from its decision's page. */
function wantedBy(viewer: Viewer, { known, tenant }: BlockContext, values: Values): Wanted {
  const name = values.field!;
  const typed = (name === "kind" ? (values.kind ?? "destructive") : (values.value ?? "")).trim();
  const chosen = known ? values.scope === "own" && tenant : values.tenant?.trim();
  return { field: name, value: known?.[name] ?? typed, tenant: viewer.tenant ?? (chosen || undefined) };
}

function BlockFields({ viewer, context }: { viewer: Viewer; context: BlockContext }): VNode {
  const { known, tenant } = context;
  const choices = Object.entries(FIELDS).filter(([name]) => !known || known[name]);
  const [values, setValues] = useState<Values>({ field: choices[0]![0], scope: tenant ? "own" : "all" });
  const wanted = wantedBy(viewer, context, values);
  const scope = known
    ? select("scope", { ...(tenant && { own: "This call's tenant" }), all: "Every tenant" })
    : input("tenant", "", { placeholder: "Every tenant" });
  const value =
    wanted.field === "kind"
      ? select("kind", KIND_CHOICES, "destructive")
      : input("value", "", { required: true });
  return group(
    h(
      "div.fields",
      { onInput: (event: Event) => setValues(valuesOf(event)) },
      field("What to block", select("field", Object.fromEntries(choices))),
      !known && field("Value", value),
      viewer.tenant === undefined && field("Tenant", scope),
      field("For", select("for", SPANS)),
    ),
    field("Reason, for the record", input("reason", "", { required: true, maxLength: 1000 })),
    tag("div.callout.warning", effectOf(wanted)),
    !known && wanted.value !== "" && use(Unseen, { wanted, key: JSON.stringify(wanted) }),
  );
}

/** A block matches a name whole, so one that is misspelled stops nothing. */
function Unseen({ wanted: { field: name, value, tenant } }: { wanted: Wanted }): VNode {
  const { data } = useLive(() =>
    get<DecisionPage>("/v1/decisions", { [name]: value, tenant, limit: "1", brief: "true" }),
  );
  const title = `No ${data?.next ? "recent call" : "call on record"} has this ${name}.`;
  return group(
    data?.decisions.length === 0 &&
      callout("warning", title, "Check its spelling: a name must match whole, in its own case."),
  );
}

function effectOf({ field: name, value, tenant }: Wanted): Content {
  const which = value === "" ? `this ${name}` : [`the ${name} `, literal(value)];
  const where = tenant === undefined ? "every tenant" : ["the tenant ", literal(tenant)];
  return tag("p", "Every call with ", which, " in ", where, " is denied at once, and its approvals end.");
}
