import type { IncomingMessage, ServerResponse } from "node:http";
import { parseExactJson, parseJson } from "../../json/parse.js";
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
      }),
    );
    sendJson(response, 200, answer);
  } catch (error) {
    sendProblem(response, service.report(error));
  }
}
