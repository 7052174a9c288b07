// An enforcer looks at the disk, and sets up its sandbox, for the bundle that is active. A candidate may ask for
// others. So it is given each form that the call might then take, and a change is known only if all show it.
import { isDeepStrictEqual } from "node:util";
import type { Call } from "../call.js";
import type { Revision } from "../control/revision.js";
import { evaluateCall } from "../decision/evaluate.js";
import type { Facts } from "../decision/input.js";
import type { ListedPath } from "../decision/jobs.js";
import { pathsToResolve, withResolved } from "../decision/paths.js";
import { inRequiredSandbox, requiredSandbox } from "../decision/sandbox.js";
import type { Judgement } from "../decision/steps.js";
import type { PolicyInput } from "../policy-input.js";
import { compare, type Comparison, type Given, summaryOf } from "./comparison.js";

export async function compareCall(
  given: Given<Judgement>,
  candidate: Revision,
  call: Call,
  facts: Facts,
): Promise<Comparison> {
  // A result that differs from the recorded one can't tell what the enforcer was asked.
  const earlier = given.result?.effect === given.summary.effect ? given.result : undefined;
  const judge = (form: Call) => evaluateCall(candidate, form, facts);
  const { resolved, sandbox } = call.environment ?? {};
  if (!resolved && !sandbox) return compare(given, await judge(call));

  const asked =
    earlier && (await pathsToResolve(earlier.revision, call, earlier.facts.callerId, () => earlier.facts));
  async function judgeBounds(form: Call): Promise<Judgement[]> {
    if (!resolved) return [await judge(form)];
    const wanted = await pathsToResolve(candidate, form, facts.callerId, () => facts);
    return Promise.all(diskBounds(candidate, form, asked?.paths ?? [], wanted.paths).map(judge));
  }
  const asSent = await judgeBounds(call);
  const best = asSent[0]!;
  const setUpAgain = (await needsOtherSandbox(earlier, best))
    ? await judgeBounds(await inRequiredSandbox(candidate, call, facts))
    : [];

  const isConfined = setUpAgain.length > 0 && [earlier!, ...setUpAgain].some(({ sandboxed }) => sandboxed);
  const comparisons = [...asSent, ...setUpAgain].map((each) =>
    compare(given, each, isConfined ? ["sandbox"] : []),
  );
  const other = comparisons.findIndex((each) => each?.change !== comparisons[0]?.change);
  if (other < 0) return comparisons[0];
  const cause = other === asSent.length ? "other_sandbox" : "disk_not_seen";
  return { change: "unknown", cause, before: given.summary, after: summaryOf(best) };
}

/**
 * The call with the least that the enforcer would have found for the `wanted` paths, and then with the most, if that
 * differs. The disk can only narrow a call, and at worst a path can't be resolved, which denies it.
 */
function diskBounds({ manifest }: Revision, call: Call, asked: ListedPath[], wanted: ListedPath[]): Call[] {
  const looks = new Map(asked.map((look) => [look.path, look]));
  const least: Record<string, string[]> = {};
  const most: Record<string, string[]> = {};
  for (const want of wanted) {
    const { path } = want;
    const [look, found] = [looks.get(path), call.environment!.resolved![path]];
    if (found && look && covers(look, want)) most[path] = found;
    if (look && !covers(want, look)) {
      // Of what a wider search found, the candidate's would still find what it classifies.
      const searchesAlike = want.search.length > 0 && isDeepStrictEqual(want.readers, look.readers);
      least[path] =
        found?.filter((hit) => searchesAlike && manifest!.isClassified(hit, call.environment)) ?? [];
    } else if (found || !look || !covers(look, want)) least[path] = found ?? [];
  }
  return (isDeepStrictEqual(least, most) ? [least] : [least, most]).map((each) => withResolved(call, each));
}

/** Whether one look at a path finds all that another would. */
function covers(wide: ListedPath, narrow: ListedPath): boolean {
  const seeks = (pattern: string): boolean =>
    wide.search.includes(pattern) &&
    (wide.except?.[pattern] ?? []).every((spared) => narrow.except?.[pattern]?.includes(spared)) &&
    (!wide.readers || isDeepStrictEqual(wide.readers, narrow.readers));
  return (wide.glob || !narrow.glob) && narrow.search.every(seeks);
}

/** An agent that lacks the sandbox which the earlier bundle required is taken to have none to set up. */
async function needsOtherSandbox(earlier: Judgement | undefined, candidate: Judgement): Promise<boolean> {
  if (!earlier || !candidate.input) return false;
  if (!(JSON.parse(candidate.input) as PolicyInput).targets?.some(({ type }) => type === "command"))
    return false;
  const [had, needs] = await Promise.all(
    [earlier, candidate].map(({ revision, call, facts }) => requiredSandbox(revision, call, facts)),
  );
  return !(had && !earlier.call.environment?.sandbox) && !isDeepStrictEqual(had?.sandbox, needs?.sandbox);
}
