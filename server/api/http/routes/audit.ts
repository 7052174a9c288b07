import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { durationSchema } from "../../../../clients/common/duration.js";
import { reportUsage } from "../../../admin/usage.js";
import { spanOf } from "../../../audit/days.js";
import { checkpointSchema } from "../../../audit/evidence/checkpoint.js";
import { readCheckpoints, verifyDatabase } from "../../../audit/evidence/verify-database.js";
import { exportRecord, exportSchema } from "../../../audit/export/export.js";
import { feedSchema, readFeed } from "../../../audit/export/feed.js";
import { eraseSubject } from "../../../audit/retention/erase.js";
import { type Expired, expirePayloads, type Pruned, pruneRecords } from "../../../audit/retention/prune.js";
import { spanShape } from "../../../audit/search/filters.js";
import { isBound, pageReader } from "../../../audit/stored.js";
import { assertNoDoubt } from "../../../control/replica.js";
import { OctroiError } from "../../../errors.js";
import { momentSchema } from "../../../time/moment.js";
import { jsonBody } from "../body.js";
import { route } from "../route.js";
import { sendLines } from "../send.js";

const KEEP_ALIVE_MS = 10_000;
const MEDIA_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv", ocsf: "application/x-ndjson" };

export const auditRoutes = [
  route("get", "/v1/audit/export", {
    summary: "Export every type of row as JSON Lines, or decisions as CSV or OCSF events.",
    rights: ["audit"],
    query: exportSchema,
    writes: [MEDIA_TYPES.jsonl, MEDIA_TYPES.csv],
    async handle({ service, caller, query, response }) {
      await service.checkpointer.flush();
      await stream(
        response,
        MEDIA_TYPES[query.format],
        exportRecord(service.store.reports, caller, query, service.clock()),
      );
    },
  }),
  route("get", "/v1/audit/usage", {
    summary: "Count the use of grants, servers and enforcers. Answers JSON Lines: progress, then the report.",
    rights: ["audit"],
    query: z.strictObject({ since: momentSchema.prefault("90d"), quiet: durationSchema.prefault("7d") }),
    writes: ["application/x-ndjson"],
    async handle({ service, caller, query: { since, quiet }, response }) {
      service.capacity.replays.take(caller.id, 1);
      try {
        await sendLines(response, reportUsage(service, caller, { since: since(service.clock()), quiet }));
      } finally {
        service.capacity.replays.give(caller.id, 1);
      }
    },
  }),
  route("post", "/v1/audit/feed", {
    summary: "The rows that were committed since a cursor, and the next cursor.",
    rights: ["audit"],
    body: jsonBody(feedSchema),
    handle: ({ service, caller, body }) =>
      readFeed(service.store.reports, service.key, caller, body, service.clock(), service.earliestTime()),
  }),
  route("post", "/v1/audit/verify", {
    summary: "Check the record's hashes, seals and checkpoints, and name the first bad rows.",
    rights: ["audit"],
    body: jsonBody(
      z.strictObject({ ...spanShape, checkpoints: z.array(checkpointSchema).default([]) }),
      "resultBytes",
    ),
    handle({ service: { store, key, clock, checkpointer }, caller, body, response }) {
      const outside = { checkpoints: body.checkpoints, heads: checkpointer.unsigned() };
      const inquiry = { key, span: spanOf(body, clock()), scope: caller };
      return keepingAlive(response, verifyDatabase(store.reports, outside, inquiry, untilClosed(response)));
    },
  }),
  route("get", "/v1/audit/checkpoints", {
    summary: "The signed checkpoints that name the end of each chain, to keep outside the database.",
    rights: ["audit"],
    query: z.strictObject({ since: spanShape.since }),
    async handle({ service: { store, clock, checkpointer }, caller, query }) {
      if (isBound(caller)) {
        throw new OctroiError(
          "forbidden",
          "checkpoints cover every tenant and server, and your access is limited to one",
        );
      }
      await checkpointer.flush();
      return { checkpoints: await readCheckpoints(pageReader(store.reports), spanOf(query, clock()).since) };
    },
  }),
  route("post", "/v1/audit/prune", {
    summary: "Drop whole days of the record, or only the payloads from before a time.",
    rights: ["administer"],
    body: jsonBody(
      z
        .strictObject({ before: momentSchema.optional(), payloadsBefore: momentSchema.optional() })
        .refine(
          ({ before, payloadsBefore }) => !before !== !payloadsBefore,
          "give either `before` or `payloadsBefore`",
        ),
    ),
    handle({ service, caller, body: { before, payloadsBefore }, response }) {
      assertNoDoubt(service.replica);
      const moment = (before ?? payloadsBefore)!(service.clock());
      const remove = before ? pruneRecords : expirePayloads;
      return keepingAlive<Pruned | Expired>(response, remove(service, caller, moment));
    },
  }),
  route("post", "/v1/audit/erase", {
    summary: "Erase a subject's arguments and results. Its rows stay, and still verify.",
    rights: ["administer"],
    body: jsonBody(
      z.strictObject({
        subject: z.string().min(1),
        tenant: z.string().min(1).optional(),
        everyTenant: z.boolean().optional(),
      }),
    ),
    handle: ({ service, caller, body, response }) =>
      keepingAlive(response, eraseSubject(service, caller, body)),
  }),
];

/** Streams with backpressure. The first piece is read before the headers, so an early error gets its status. */
async function stream(response: ServerResponse, type: string, pieces: AsyncGenerator<string>): Promise<void> {
  const first = await pieces.next();
  response.setHeader("content-type", `${type}; charset=utf-8`).write(first.done ? "" : first.value);
  await pipeline(pieces, response).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  });
}

/** Sends blank lines ahead of a slow answer, so that no proxy or client gives up on it. */
function keepingAlive<Answer>(response: ServerResponse, work: Promise<Answer>): Promise<Answer> {
  response.setHeader("content-type", "application/json");
  const timer = setInterval(() => response.write("\n"), KEEP_ALIVE_MS);
  return work.finally(() => clearInterval(timer));
}

function untilClosed(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  response.on("close", () => controller.abort(new OctroiError("aborted", "the request was cut off")));
  return controller.signal;
}
