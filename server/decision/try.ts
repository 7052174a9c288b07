// What a call would be told. Nothing is recorded, claimed or spent.
import type { Reason } from "../call.js";
import { maskedFields } from "./answer.js";
import { openContext, withRevision } from "./context.js";
import { checkCall } from "./decide.js";
import { identifyCall } from "./identify.js";
import type { PolicyInput } from "./input.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { PolicyResult } from "./result.js";

/** It has no `allow`, id or ticket, so that no client can take it for a decision. */
export interface Trial {
  would: "allow" | "deny" | "need_approval";
  reasons: Reason[];
  revision?: string;
  grant?: string;
  /** What the call would have to meet, with spans in milliseconds. How much of a budget is left is not looked up. */
  approval?: PolicyResult["approval"];
  budget?: PolicyResult["budget"];
  maskedFields?: string[];
  input?: PolicyInput;
}

export function tryCall(pipeline: Pipeline, origin: Origin, request: DecideRequest): Promise<Trial> {
  return withRevision(pipeline, async (revision) => {
    // Nobody has another person's token to try with. Where one is required, the subject counts as verified.
    const lenient = { ...pipeline.identity, requireToken: false };
    const context = await identifyCall(lenient, openContext(pipeline, origin, revision), request);
    context.identity.verified ||= pipeline.identity.requireToken;
    const result = await checkCall(pipeline, context);
    const { allow, reasons, grant, approval, budget } = result;
    const told = { reasons, revision: revision?.name, grant, input: result.evaluated?.input };
    if (!allow) return { would: "deny", ...told };
    const would = approval ? "need_approval" : "allow";
    return { would, ...told, approval, budget, maskedFields: maskedFields(context, result) };
  });
}
