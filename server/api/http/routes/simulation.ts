// What a bundle would do, before it is active.
import { z } from "zod";
import { replay } from "../../../simulation/replay.js";
import { shadowQuerySchema, shadowReport } from "../../../simulation/shadow-report.js";
import { momentSchema } from "../../../time/moment.js";
import { ARCHIVE } from "../body.js";
import { route } from "../route.js";
import { sendLines } from "../send.js";

export const simulationRoutes = [
  route("get", "/v1/shadow", {
    summary: "Where the shadow bundle disagrees with the active one.",
    rights: ["publish", "audit"],
    query: shadowQuerySchema,
    async handle({ service, caller, query }) {
      await service.shadowing.flush();
      return shadowReport(service.store.reports, caller, query);
    },
  }),
  route("post", "/v1/replay", {
    summary: "Run recorded calls through a signed candidate. Answers JSON Lines: progress, then the report.",
    rights: ["audit"],
    query: z.strictObject({ since: momentSchema.prefault("7d"), until: momentSchema.optional() }),
    body: ARCHIVE,
    writes: ["application/x-ndjson"],
    async handle({ service, caller, query, body, response }) {
      const now = service.clock();
      const span = { since: query.since(now), until: query.until?.(now) ?? now + 1 };
      service.capacity.replays.take(caller.id, 1);
      let candidate;
      try {
        candidate = await service.revisions.load(body);
        await sendLines(response, replay(service, caller, candidate, span));
      } finally {
        candidate?.release();
        service.capacity.replays.give(caller.id, 1);
      }
    },
  }),
];
