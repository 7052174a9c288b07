// A worker thread that lists one revision's tools. Decisions have workers of their own, and never wait for it.
import { serve } from "../concurrency/pool/serve.js";
import type { RevisionSetup } from "../control/revision.js";
import { judgeCall } from "../decision/worker/judge.js";
import { loadLocalRevision } from "../decision/worker/revision.js";
import type { PolicySetup } from "../engine/policy.js";
import type { JsonObject } from "../json/value.js";
import { contextOf } from "../manifest/context.js";
import { listingsOf } from "../manifest/listing.js";
import type { Settings } from "../manifest/schema.js";
import { createCatalog } from "./catalog.js";
import { loadExamples } from "./examples.js";
import type { Sample } from "./sample.js";

await serve(async (setup: PolicySetup & RevisionSetup) => {
  const revision = await loadLocalRevision(setup);
  const settings = setup.source!.settings as Settings;
  const context = contextOf(settings, listingsOf(settings));
  const examples = await loadExamples({ context, manifest: revision.manifest! }, [
    ...context.grants,
    ...context.denies,
  ]);
  const decide = ({ call, facts }: Sample) => judgeCall(revision, call, { facts }).result;
  const { octroi } = JSON.parse(setup.data) as JsonObject;
  return [{ page: createCatalog({ ...examples, context, decide }, octroi!) }, undefined];
});
