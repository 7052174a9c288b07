import { get, send } from "../api.js";
import { type Content, h, literal } from "../dom.js";
import { plural } from "../format.js";
import { confirmThen } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { slot, type View } from "../parts/keyed.js";
import { callout, card, empty, figure, heading } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { mark, time } from "../parts/marks.js";
import { table } from "../parts/table.js";
import type { Activation, Bundle, Rollout } from "../shapes.js";
import type { Visit } from "../visit.js";
import { shadowPanel } from "./shadow.js";

const CHANGE_LABELS = { push: "Pushed", activate: "Activated", rollback: "Rolled back to" };

export function policiesPage(visit: Visit): Content {
  const { viewer, signal } = visit;
  const shadow = shadowPanel(visit, changed);
  if (!viewer.rights.includes("publish"))
    return [heading("Policies", "How the shadow bundle compares with the active one."), shadow.element];

  const summary = slot((rollout: Rollout) => summaryOf(rollout, changed));
  const bundles = bundleTable(changed);
  const history = historyTable();
  function show(rollout: Rollout): void {
    summary.show(rollout);
    bundles.show(rollout.bundles);
    history.show(rollout.activations);
  }
  function changed(): void {
    shadow.refresh();
    page.refresh();
  }
  const page = live(
    signal,
    { load: () => get<Rollout>("/v1/bundles"), show, everyMs: 5000 },
    summary.element,
    card("Bundles", bundles.element),
    shadow.element,
    card("History", history.element),
  );
  return [heading("Policies", "Signed bundles, and which one decides. Times are UTC."), page.element];
}

function summaryOf(
  { active, shadow, activations: [current], replicas }: Rollout,
  after: () => void,
): Content {
  const astray = replicas.filter(({ revision }) => revision !== active).length;
  const advice = "One that refuses the bundle denies every call. Its log has the cause.";
  const rollBack = current?.behind && button("Roll back…", () => askToRollBack(current, after));
  return [
    astray > 0 &&
      callout("warning", `The active revision is missing on ${plural(astray, "replica")}.`, advice),
    h(
      "div.figures",
      {},
      figure(
        "Active revision",
        active ? literal(active) : "None",
        current ? ["since ", time(current.at)] : "every call is denied",
      ),
      figure("Before it", literal(current?.behind), rollBack),
      figure("Shadow", literal(shadow)),
      figure("Replicas", `${replicas.length - astray} of ${replicas.length}`, "run the active revision"),
    ),
  ];
}

function bundleTable(after: () => void): View<readonly Bundle[]> {
  return table<Bundle>({
    name: "bundles",
    keyOf: ({ revision }) => revision,
    columns: {
      Revision: ({ revision }) => literal(revision),
      State: ({ active, shadow, pruned }) => {
        if (active) return mark("good", "Active");
        return shadow ? mark("waiting", "Shadow") : h("span.faint", {}, pruned ? "Pruned" : "Stored");
      },
      Pushed: ({ pushedAt }) => time(pushedAt),
      By: ({ pushedBy }) => literal(pushedBy),
      Digest: ({ digest }) =>
        h("span", { title: digest }, literal(digest.replace("sha256:", "").slice(0, 12))),
      Key: ({ keyId }) => h("span", { title: keyId }, literal(keyId.slice(0, 12))),
      Action: ({ revision, active, pruned }) =>
        !active && !pruned && button("Activate…", () => askToActivate(revision, after)),
    },
    whenEmpty: empty("No bundle has been pushed", ["Push one with ", literal("octroi bundle push"), "."]),
  });
}

function historyTable(): View<readonly Activation[]> {
  return table<Activation>({
    name: "history",
    keyOf: ({ at, revision }) => `${at} ${revision}`,
    columns: {
      Time: ({ at }) => time(at),
      Change: ({ act, revision }) => [`${CHANGE_LABELS[act]} `, literal(revision)],
      By: ({ by }) => literal(by),
    },
    whenEmpty: empty("No history yet", "Each push, activation and rollback is listed here."),
  });
}

async function roll(path: string): Promise<string> {
  const { revision } = await send<{ revision: string }>("POST", path);
  return `${revision} is active.`;
}

function askToActivate(revision: string, after: () => void): void {
  confirmThen({
    title: "Activate this revision?",
    content: h("p", {}, literal(revision), " will decide every call, on every replica, from now on."),
    verb: "Activate",
    tone: "primary",
    act: () => roll(`/v1/bundles/${encodeURIComponent(revision)}/activate`),
    after,
  });
}

function askToRollBack({ revision, behind, at }: Activation, after: () => void): void {
  confirmThen({
    title: "Roll back?",
    content: h("p", {}, literal(behind), " will replace ", literal(revision), " on every replica."),
    verb: "Roll back",
    tone: "danger",
    async act() {
      // If two people roll back at once, the policy must go back only one revision.
      const { activations } = await get<Rollout>("/v1/bundles");
      if (activations[0]?.at !== at)
        throw new Error("someone has changed the policy since: cancel, and look again");
      return roll("/v1/bundles/rollback");
    },
    after,
  });
}
