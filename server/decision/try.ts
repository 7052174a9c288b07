// What a call would be told. Nothing is recorded, claimed or spent.
import type { Reason } from "../call.js";
import { maskedFields } from "./answer.js";
import { openHearing, rule } from "./hearing.js";
import type { PolicyInput } from "./input.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { Verdict } from "./verdict.js";

/** It has no `allow`, id or ticket, so that no client can take it for a decision. */
export interface Trial {
  would: "allow" | "deny" | "need_approval";
  reasons: Reason[];
  revision?: string;
  grant?: string;
  /** What the call would have to meet, with spans in milliseconds. How much of a budget is left is not looked up. */
  approval?: Verdict["approval"];
  budget?: Verdict["budget"];
  maskedFields?: string[];
  input?: PolicyInput;
}

export async function tryCall(pipeline: Pipeline, origin: Origin, request: DecideRequest): Promise<Trial> {
  const revision = pipeline.revisions.active?.hold();
  try {
    // Nobody has another person's token to try with. Where one is required, the subject stands as verified.
    const lenient = { ...pipeline, identity: { ...pipeline.identity, requireToken: false } };
    const hearing = await openHearing(lenient, origin, request, revision);
    hearing.identity.verified ||= pipeline.identity.requireToken;
    const ruling = await rule(pipeline, hearing);
    const { allow, reasons, grant, approval, budget } = ruling.verdict;
    const told = { reasons, revision: revision?.name, grant, input: ruling.evaluated?.input };
    if (!allow) return { would: "deny", ...told };
    const would = approval ? "need_approval" : "allow";
    return { would, ...told, approval, budget, maskedFields: maskedFields(hearing, ruling) };
  } finally {
    revision?.release();
  }
}
