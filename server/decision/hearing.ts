// A request on its way to a judgement.
import { identify, type Identity } from "../access/identify.js";
import { type Facets, facetsOf, columnText } from "../audit/row.js";
import type { Call } from "../call.js";
import type { Block } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import { subjectKeyOf } from "../state/keys.js";
import { readLabels } from "../state/labels.js";
import { judge, type Judgement } from "./judge.js";
import type { Answered, Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import { denial, NO_POLICY, UNCONFIRMED } from "./verdict.js";

export interface Hearing {
  origin: Origin;
  request: DecideRequest;
  identity: Identity;
  /** The decision's clock. */
  now: number;
  startedAt: number;
  revision?: Revision;
  /** What the manifest lists under the request's name. */
  entry?: Entry;
  facets: Facets;
}

export interface Ruling extends Judgement {
  /** Present once the call has passed identity and blocks. */
  call?: Call;
  labels?: string[];
  block?: Block;
}

export async function openHearing(
  pipeline: Pipeline,
  origin: Origin,
  request: DecideRequest,
  revision: Revision | undefined,
): Promise<Hearing> {
  const startedAt = performance.now();
  const now = pipeline.clock();
  const { action } = request;
  const identity = await identify(pipeline.identity, origin.caller, request, now);
  const entry = revision?.manifest?.find(
    request.environment?.server ?? origin.caller.server,
    action.method,
    action.name,
  );
  const facets = facetsOf(
    { subject: identity.subject, action, environment: identity.environment },
    entry?.kind,
  );
  facets.tenant ??= columnText(origin.caller.tenant);
  return { origin, request, identity, now, startedAt, revision, entry, facets };
}

/** Identity, blocks, the manifest and the policy, in that order. It changes no state. */
export async function rule(pipeline: Pipeline, hearing: Hearing): Promise<Ruling> {
  const { request, identity, revision, facets, now } = hearing;
  if (identity.refusal) return { verdict: { allow: false, reasons: [identity.refusal] } };
  const stop = stopBeforePolicy(pipeline, facets, now);
  if (stop || !revision) return stop ?? { verdict: NO_POLICY };

  const call = {
    subject: identity.subject,
    action: request.action,
    resource: request.resource,
    environment: identity.environment,
  };
  const labels = readsLabels(revision, hearing.entry)
    ? await readLabels(pipeline.store.state, subjectKeyOf(call.subject), now)
    : undefined;
  const ruling: Ruling = await judge(revision, call, {
    now,
    verified: identity.verified,
    labels,
    callerId: hearing.origin.caller.id,
  });

  // A resource's URI has many spellings, and a block names one.
  const name = ruling.evaluated?.input.action.name ?? request.action.name;
  const blockByName =
    name === request.action.name
      ? undefined
      : pipeline.blocks.find({ ...facets, tool: columnText(name) }, now);
  return blockByName ? blocked(blockByName) : Object.assign(ruling, { call, labels });
}

/** What stops a call whatever its policy would say: a block, or a replica that may have missed one. */
export function stopBeforePolicy(
  { blocks, replica }: Pipeline,
  facets: Facets,
  now: number,
): Pick<Ruling, "verdict" | "block"> | undefined {
  const block = blocks.find(facets, now);
  if (block) return blocked(block);
  return replica.isCurrent() ? undefined : { verdict: UNCONFIRMED };
}

export function forShadow(
  { store }: Pipeline,
  hearing: Hearing,
  ruling: Ruling,
  decisionId: string,
): Answered {
  const { facets, identity, now } = hearing;
  const call = ruling.call!;
  return {
    decisionId,
    facets,
    revision: hearing.revision!.name,
    verdict: ruling.verdict,
    length: (ruling.evaluated?.json ?? JSON.stringify(call)).length,
    async judgeBy(other) {
      const entry = other.manifest?.find(call.environment?.server, call.action.method, call.action.name);
      const labels = readsLabels(other, entry)
        ? (ruling.labels ?? (await readLabels(store.reports, subjectKeyOf(call.subject), now)))
        : undefined;
      return (await judge(other, call, { now, verified: identity.verified, labels })).verdict;
    },
  };
}

/** Labels cost a trip to the database, so they are read only where they could change the answer. */
export function readsLabels({ manifest, hasOwnRego }: Revision, entry: Entry | undefined): boolean {
  return entry !== undefined && (entry.gatedByLabels || (hasOwnRego && manifest!.givesLabels));
}

/** The responder's own words are for the record, not for the model. */
function blocked(block: Block): Ruling {
  return { verdict: denial("blocked", `this ${block.field} is blocked`), block };
}
