import { z } from "zod";
import { diffInThread, type RevisionDiff } from "../../../analysis/diff/thread.js";
import { columnText } from "../../../audit/row.js";
import { keyedSemaphore } from "../../../concurrency/semaphore.js";
import { currentActivation, revisionReplacedBy } from "../../../control/activations.js";
import { listBundles } from "../../../control/bundle-list.js";
import { type Summary, summaryOf } from "../../../control/revision.js";
import { readStored } from "../../../control/revisions.js";
import { activateRevision, pushBundle, rollBack, type Rolled, stopShadow } from "../../../control/rollout.js";
import { noPolicyError } from "../../../decision/result.js";
import { ARCHIVE } from "../body.js";
import { route } from "../route.js";
import { send } from "../send.js";

const GZIP = "application/gzip";
const oneAtATime = keyedSemaphore(1);

const expectsActivation = z.strictObject({ expect: z.coerce.number().int().min(0).optional() });

export const bundleRoutes = [
  route("post", "/v1/bundles", {
    summary: "Push a signed bundle: activate it, run it as the shadow, or only verify it.",
    rights: ["publish"],
    query: z.strictObject({ mode: z.enum(["active", "shadow", "verify"]).default("active") }),
    body: ARCHIVE,
    async handle({ service, caller, query, body }): Promise<Rolled | Summary> {
      if (query.mode !== "verify") return pushBundle(service, caller, body, query.mode);
      const revision = await service.revisions.load(body, service.store.state);
      revision.release();
      return summaryOf(revision);
    },
  }),
  route("get", "/v1/bundles", {
    summary: "List bundles, activations and what each replica runs.",
    rights: ["publish"],
    handle: ({ service }) => listBundles(service.store.state),
  }),
  route("get", "/v1/bundles/active", {
    summary: "Download the active bundle.",
    rights: ["publish"],
    writes: [GZIP],
    async handle({ service: { store }, response }) {
      const current = await currentActivation(store.state);
      if (!current) throw noPolicyError();
      send(response, 200, GZIP, Buffer.from(await readStored(store.state, current.revision, "archive")));
    },
  }),
  route("get", "/v1/bundles/{revision}/diff", {
    summary:
      "What a stored bundle widens and narrows, against the active one or else the one that it replaced.",
    rights: ["publish"],
    async handle({ service: { store, revisions, clock }, params, response }): Promise<RevisionDiff> {
      const left = new AbortController();
      response.once("close", () => left.abort());
      const name = columnText(params.revision!);
      return oneAtATime("diff", async () => {
        const from = await revisionReplacedBy(store.state, name);
        const bundles = await Promise.all([
          revisions.read(store.state, from),
          revisions.read(store.state, name),
        ]);
        return { from, ...(await diffInThread(bundles, clock(), left.signal)) };
      });
    },
  }),
  route("post", "/v1/bundles/rollback", {
    summary: "Walk one activation back.",
    rights: ["publish"],
    query: expectsActivation,
    handle: ({ service, caller, query }) => rollBack(service, caller, query.expect),
  }),
  route("post", "/v1/bundles/{revision}/activate", {
    summary: "Activate a stored bundle, such as the shadow.",
    rights: ["publish"],
    query: expectsActivation,
    handle: ({ service, caller, params, query }) =>
      activateRevision(service, caller, params.revision!, query.expect),
  }),
  route("delete", "/v1/shadow", {
    summary: "Stop the shadow bundle.",
    rights: ["publish"],
    query: z.strictObject({ expect: z.string().optional() }),
    handle: ({ service, caller, query }) => stopShadow(service, caller, query.expect),
  }),
];
