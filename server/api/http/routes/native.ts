// The calls of DecisionService over HTTP.
import { z } from "zod";
import { HTTP_PATHS, type Method } from "../../../../clients/typescript/src/transport.js";
import * as requests from "../../../decision/requests.js";
import { parseExactJson, parseJson } from "../../../json/parse.js";
import { splitBatch } from "../../../screen/split.js";
import { NATIVE_CALLS } from "../../native.js";
import { rawBody } from "../body.js";
import { ANY_QUERY, originOf, route } from "../route.js";

function nativeRoute<Name extends Method>(name: Name, schema: z.ZodType, summary: string) {
  const call = NATIVE_CALLS[name];
  return route("post", HTTP_PATHS[name], {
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
      }) as ReturnType<(typeof NATIVE_CALLS)[Name]["run"]>;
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

export const nativeRoutes = [
  nativeRoute("decide", decideSchema, "Decide a call before its tool runs."),
  nativeRoute("decideBatch", batchOf(decideSchema), "Decide several calls, in order."),
  nativeRoute("complete", completion, "Record how a call ended, and screen its result."),
  nativeRoute("completeBatch", batchOf(completion), "Complete several calls, in order."),
  nativeRoute("screen", screening, "Screen any other text or value that is bound for the model."),
  nativeRoute("filterTools", filterSchema, "Keep the listed tools that a subject may see."),
  nativeRoute("listPaths", decideSchema, "List a call's paths, for an enforcer to resolve."),
  nativeRoute(
    "getSandbox",
    decideSchema,
    "The sandbox that a subject's commands need, for an enforcer to set up.",
  ),
  nativeRoute("redeem", redeemSchema, "Spend a ticket, once, for the exact call that it covers."),
];
