// What stops a request whatever its policy would say.
import { columnText, type Facets } from "../audit/row.js";
import type { CallContext, Context } from "./context.js";
import type { Admission } from "./evaluate.js";
import type { Pipeline } from "./pipeline.js";
import { denial, type PolicyResult } from "./result.js";

/** Denies if a block matches, or if this replica may have missed one or may have the wrong time. */
export function checkBlocks(
  { blocks, replica }: Pipeline,
  context: Pick<Context, "facets" | "now" | "block">,
  facets: Facets = context.facets,
): PolicyResult | undefined {
  context.block = blocks.find(facets, context.now);
  // The reason that the responder gave is for the record, not for the model.
  if (context.block) return denial("blocked", `this ${context.block.field} is blocked`);
  const doubt = replica.doubt();
  return doubt === undefined ? undefined : denial("unavailable", doubt);
}

/** A resource's URI has many spellings, and a block names the normalized one. */
export function checkBlocksByName(
  pipeline: Pipeline,
  context: CallContext,
  admission: Admission,
): PolicyResult | undefined {
  if (!admission?.admitted || admission.name === context.request.action.name) return undefined;
  return checkBlocks(pipeline, context, { ...context.facets, tool: columnText(admission.name) });
}
