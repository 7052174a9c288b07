import type { VNode } from "preact";
import { get, send, withQuery } from "../api.js";
import { type Content, group, h, literal, tag, use } from "../dom.js";
import { plural } from "../format.js";
import { confirmThen, type Question } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { callout, card, empty, figure, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { mark, time } from "../parts/marks.js";
import { table } from "../parts/table.js";
import type { Activation, Rollout } from "../shapes.js";
import type { Visit } from "../visit.js";
import { DiffSummary } from "./diff.js";
import { ShadowPanel } from "./shadow.js";

const CHANGE_LABELS = { push: "Pushed", activate: "Activated", rollback: "Rolled back to" };

const loadRollout = (): Promise<Rollout> => get("/v1/bundles");

export function PoliciesPage(visit: Visit): VNode {
  return visit.viewer.rights.includes("publish")
    ? use(RolloutPage, visit)
    : group(
        heading("Policies", "How the shadow bundle compares with the active one."),
        use(ShadowPanel, visit),
      );
}

function RolloutPage(visit: Visit): VNode {
  const live = useLive(loadRollout, 5000);
  return group(
    heading("Policies", "Signed bundles, and which one decides. Times are UTC."),
    loaded(live, (rollout) => [
      summaryOf(rollout, live.refresh),
      card("Bundles", bundleTable(rollout, live.refresh)),
      use(ShadowPanel, { ...visit, key: `${rollout.active} ${rollout.shadow}`, changed: live.refresh }),
      card("History", historyTable(rollout)),
    ]),
  );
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
    tag(
      "div.figures",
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

function bundleTable({ bundles, activations }: Rollout, after: () => void): Content {
  return table(bundles, {
    name: "bundles",
    keyOf: ({ revision }) => revision,
    columns: {
      Revision: ({ revision }) => literal(revision),
      State: ({ active, shadow, pruned }) => {
        if (active) return mark("good", "Active");
        return shadow ? mark("waiting", "Shadow") : tag("span.faint", pruned ? "Pruned" : "Stored");
      },
      Pushed: ({ pushedAt }) => time(pushedAt),
      By: ({ pushedBy }) => literal(pushedBy),
      Digest: ({ digest }) =>
        h("span", { title: digest }, literal(digest.replace("sha256:", "").slice(0, 12))),
      Key: ({ keyId }) => h("span", { title: keyId }, literal(keyId.slice(0, 12))),
      Action: ({ revision, active, pruned }) =>
        !active && !pruned && button("Activate…", () => askToActivate(revision, activations[0], after)),
    },
    whenEmpty: empty("No bundle has been pushed", ["Push one with ", literal("octroi bundle push"), "."]),
  });
}

function historyTable({ activations }: Rollout): Content {
  return table(activations, {
    name: "history",
    keyOf: ({ id }) => String(id),
    columns: {
      Time: ({ at }) => time(at),
      Change: ({ act, revision }) => [`${CHANGE_LABELS[act]} `, literal(revision)],
      By: ({ by }) => literal(by),
    },
    whenEmpty: empty("No history yet", "Each push, activation and rollback is listed here."),
  });
}

/** The service refuses the change if the latest activation is no longer the one that was on the screen. */
function rollTo(
  revision: string,
  path: string,
  seen: Activation | undefined,
): Pick<Question, "act" | "isDone" | "done"> {
  return {
    act: () => send("POST", withQuery(path, { expect: String(seen?.id ?? 0) })),
    isDone: async () => (await loadRollout()).active === revision,
    done: `${revision} is active.`,
  };
}

function askToActivate(revision: string, seen: Activation | undefined, after: () => void): void {
  confirmThen({
    title: "Activate this revision?",
    content: [
      tag("p", literal(revision), " will decide every call, on every replica, from now on."),
      seen && use(DiffSummary, { revision }),
    ],
    verb: "Activate",
    tone: "primary",
    ...rollTo(revision, `/v1/bundles/${encodeURIComponent(revision)}/activate`, seen),
    after,
  });
}

function askToRollBack(seen: Activation, after: () => void): void {
  confirmThen({
    title: "Roll back?",
    content: [
      tag("p", literal(seen.behind), " will replace ", literal(seen.revision), " on every replica."),
      use(DiffSummary, { revision: seen.behind! }),
    ],
    verb: "Roll back",
    tone: "danger",
    ...rollTo(seen.behind!, "/v1/bundles/rollback", seen),
    after,
  });
}
