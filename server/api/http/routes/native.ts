// The calls of DecisionService over HTTP.
import { z } from "zod";
import * as requests from "../../../decision/requests.js";
import { parseExactJson, parseJson } from "../../../json/parse.js";
import { splitBatch } from "../../../screen/split.js";
import { NATIVE_CALLS, type NativeCall } from "../../native.js";
import { rawBody } from "../body.js";
import { ANY_QUERY, originOf, type Route, route } from "../route.js";

function nativeRoute<Path extends string, Answer extends object>(
  call: NativeCall<Answer>,
  path: Path,
  schema: z.ZodType,
  summary: string,
): Route<"post", Path, Promise<Answer>> {
  return route({
    method: "post",
    path,
    summary,
    rights: ["decide"],
    query: ANY_QUERY,
    body: rawBody(schema, call.limit),
    handle(context) {
      const { service, caller, body } = context;
      return call.run(service, originOf(context, "http"), {
        bytes: body.length,
        exact: () => parseExactJson(body),
        plain: () => parseJson(body),
        split: () => service.screener.split(body, caller.id),
        splitBatch: () => splitBatch(body, requests.MAX_BATCH_ITEMS),
      });
    },
  });
}

// A call checks its result and a batch's items apart from the rest, so these join the parts.
const result = z.unknown().optional();
const completion = requests.completeSchema.out.extend({ result });
const screening = requests.screenSchema.out.extend({ text: z.string().optional(), result });
const batchOf = (item: z.ZodType) =>
  z.strictObject({ requests: z.array(item).max(requests.MAX_BATCH_ITEMS) });

const { decideSchema, filterSchema, redeemSchema } = requests;
const { decide, decideBatch, complete, completeBatch, screen, filterTools, listPaths, redeem } = NATIVE_CALLS;

export const nativeRoutes = [
  nativeRoute(decide, "/v1/decide", decideSchema, "Decide a call before its tool runs."),
  nativeRoute(decideBatch, "/v1/decide/batch", batchOf(decideSchema), "Decide several calls, in order."),
  nativeRoute(complete, "/v1/complete", completion, "Record how a call ended, and screen its result."),
  nativeRoute(completeBatch, "/v1/complete/batch", batchOf(completion), "Complete several calls, in order."),
  nativeRoute(screen, "/v1/screen", screening, "Screen any other text or value that is bound for the model."),
  nativeRoute(filterTools, "/v1/tools/filter", filterSchema, "Keep the listed tools that a subject may see."),
  nativeRoute(listPaths, "/v1/paths", decideSchema, "List a call's paths, for an enforcer to resolve."),
  nativeRoute(redeem, "/v1/redeem", redeemSchema, "Spend a ticket, once, for the exact call that it covers."),
];
