import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_BATCH_ITEMS } from "../../decision/requests.js";
import { parseExactJson, parseJson } from "../../json/parse.js";
import { splitBatch } from "../../screen/split.js";
import type { NativeCall } from "../native.js";
import type { Service } from "../service.js";
import { DECIDE } from "./endpoint.js";
import { authorize, originOf, sendJson, sendProblem, withBody } from "./exchange.js";

export async function answerNative(
  service: Service,
  call: NativeCall,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const caller = await authorize(service, request, DECIDE);
    const answer = await withBody(service, caller, request, service.limits[call.limit], (body) =>
      call.run(service, originOf(request, caller, "http"), {
        bytes: body.length,
        exact: () => parseExactJson(body),
        plain: () => parseJson(body),
        split: () => service.screener.split(body, caller.id),
        splitBatch: () => splitBatch(body, MAX_BATCH_ITEMS),
      }),
    );
    sendJson(response, 200, answer);
  } catch (error) {
    sendProblem(response, service.report(error));
  }
}
