// A worker thread. It screens results and, if it is a revision's, checks calls under that revision.
import { auditKey } from "../../audit/key.js";
import { serve } from "../../concurrency/pool/serve.js";
import type { RevisionSetup } from "../../control/revision.js";
import type { PolicySetup } from "../../engine/policy.js";
import { SCREEN_JOBS } from "../../screen/jobs.js";
import { callJobs } from "./jobs.js";
import { loadLocalRevision } from "./revision.js";

await serve(async (setup: Partial<PolicySetup & RevisionSetup> = {}) => {
  const revision = setup.module && (await loadLocalRevision(setup as PolicySetup));
  const jobs = callJobs(revision, auditKey(setup.secret ?? "nothing is recorded"));
  return [
    { ...SCREEN_JOBS, ...jobs, ...(revision && { evaluate: revision.evaluate }) },
    revision?.entrypoints,
  ];
});
