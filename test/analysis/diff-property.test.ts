// For a longer search: OCTROI_TEST_SEED=7 OCTROI_TEST_RUNS=2000 npm test -- test/analysis/diff-property
import { diffBundles } from "../../server/analysis/diff/diff.js";
import { loadBundle } from "../../server/analysis/diff/version.js";
import { SENSITIVITIES } from "../../server/call.js";
import { judgeCall } from "../../server/decision/worker/judge.js";
import { examineSettings } from "../../server/manifest/examine.js";
import { NOW, randomCall, randomChange, randomSource } from "./random.js";
import { bundleOf } from "./support.js";

const SEED = Number(process.env.OCTROI_TEST_SEED ?? 1);
const RUNS = Number(process.env.OCTROI_TEST_RUNS ?? 7);
const TOOLS = ["read", "write", "refund", "query", "fetch", "send", "run"];
const CALLS = process.env.OCTROI_TEST_RUNS ? 200 : 100;

/** The answer, and all that it asks of the caller as a set of demands. A widening drops one of them. */
function decide({ revision, context }, { call, facts }) {
  const { result, evaluated } = judgeCall(revision, call, { facts });
  const { approval, budget, grant, max_sensitivity = "internal" } = result;
  const { amount } = call.action.arguments;
  const isOver = budget?.sum && !(typeof amount === "number" && amount >= 0 && amount <= budget.max);
  if (result.effect === "deny" || isOver)
    return { rank: 0, code: isOver ? expect.any(String) : result.reasons[0].code };
  const entry = context.tools.find(({ name }) => name === call.action.name)?.entry;
  const levelOf = (level) => SENSITIVITIES.indexOf(level);
  const required =
    evaluated.added.targets?.some(({ type }) => type === "command") && sandboxOf(revision, evaluated.json);
  const mayApprove = (roles) =>
    [approval.roles, ...(approval.and_roles ?? [])].every((it) => it.some((role) => roles.includes(role)));
  const demands = {
    kind: ["read", "write", "destructive"].indexOf(entry?.kind ?? "read"),
    masks: levelOf(entry?.result?.fields.card) > levelOf(max_sensitivity),
    cap: -(entry?.result?.max_bytes ?? 256 * 1024),
    dedupe: entry?.dedupe ?? 0,
    ...Object.fromEntries((entry?.labels ?? ["web", "private"]).map((label) => [label, true])),
    ...(budget && { [`most ${grant} ${budget.sum}`]: -(budget.calls ?? budget.max), per: budget.per }),
    ...(required && {
      sandbox: true,
      ...Object.fromEntries(COMMANDS.map((it) => [it, !required.outside.includes(it)])),
    }),
  };
  const ofApproval = approval && {
    lead: !mayApprove(["lead"]),
    legal: !mayApprove(["legal"]),
    expires: -approval.expires,
    lasts: -(approval.lasts ?? 0),
    confirm: result.confirm ?? false,
  };
  return {
    rank: ["approval", "confirm", "allow"].indexOf(result.effect) + 1,
    code: result.effect,
    demands,
    ofApproval,
  };
}

const COMMANDS = ["cat", "ls", "touch", "git push", "git status", "npm test", "curl"];

function sandboxOf(revision, input) {
  const { json } = revision.evaluate("mcp/pack/sandbox/required", input, NOW);
  return json && JSON.parse(json).sandbox;
}

function isWider(before, after) {
  const drops = (was, is) =>
    was && is && Object.entries(was).some(([key, value]) => value !== false && !(is[key] >= value));
  return (
    after.rank > before.rank ||
    drops(before.demands, after.demands) ||
    drops(before.ofApproval, after.ofApproval)
  );
}

async function validChange(random, tool) {
  for (;;) {
    const change = JSON.parse(JSON.stringify(randomChange(random, tool)));
    if ((await examineSettings(change.before)).sound && (await examineSettings(change.after)).sound)
      return change;
  }
}

/** Whether the finding is about this tool, and about roles that the subject has. */
function isAbout({ about }, { subject, action }) {
  const [, tool, who] = /^\w+\/(\w+), for (.*)/.exec(about);
  const holds = (roles) => roles.split(" or ").some((role) => subject.roles.includes(role));
  return tool.includes(action.name) && (who === "anyone" || who.split(" with ").every(holds));
}

test(
  "no random call shows a widening that the diff missed, and each example shows what it claims",
  async () => {
    const faults = [];
    const counts = { widenedCalls: 0, examples: 0, unjudged: 0 };
    for (let run = 0; run < RUNS; run++) {
      const seed = SEED * 100_000 + run;
      const random = randomSource(seed);
      const tool = TOOLS[run % TOOLS.length];
      const { server, before, after } = await validChange(random, tool);
      const bundles = [bundleOf(before), bundleOf(after)];
      const diff = await diffBundles(...bundles, NOW);
      const versions = await Promise.all(bundles.map(loadBundle));
      const fault = (what, detail) => faults.push(JSON.stringify({ seed, what, detail, before, after }));

      for (const direction of ["widened", "narrowed"])
        for (const change of diff[direction]) {
          const { call, time, labels, ...claimed } = change.example;
          const [was, is] = versions.map((it) =>
            decide(it, { call, facts: { now: Date.parse(time), labels } }),
          );
          expect({ seed, ...claimed }).toMatchObject({ seed, before: was.code, after: is.code });
          if (!(direction === "widened" ? isWider(was, is) : isWider(is, was)))
            fault(`not ${direction}`, change);
          counts.examples++;
        }
      if (diff.unjudged.length > 0) {
        counts.unjudged++;
        if (!JSON.stringify([before, after]).includes("regex")) fault("a needless doubt", diff.unjudged);
        continue;
      }
      for (let turn = 0; turn < CALLS; turn++) {
        const asked = randomCall(random, server, tool);
        // An agent has the sandbox that one of the versions asks for, or none.
        const { revision } = random.pick(versions);
        const input =
          tool === "run" && random.chance(0.6) && judgeCall(revision, asked.call, asked).evaluated?.json;
        asked.call.environment.sandbox = (input && sandboxOf(revision, input)) || undefined;
        const [was, is] = versions.map((it) => decide(it, asked));
        if (!isWider(was, is)) continue;
        counts.widenedCalls++;
        if (diff.widened.some((it) => isAbout(it, asked.call))) continue;
        fault("missed", { asked, was, is, found: diff.widened.map(({ about }) => about) });
        break;
      }
    }
    if (process.env.OCTROI_TEST_RUNS) console.log(counts);
    expect(faults).toEqual([]);
    expect(counts.widenedCalls).toBeGreaterThan(RUNS);
    expect(counts.examples).toBeGreaterThan(RUNS / 2);
    expect(counts.unjudged).toBeLessThan(RUNS / 5);
  },
  RUNS * 20_000,
);
