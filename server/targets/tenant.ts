import { z } from "zod";
import { targetType } from "./target.js";

export const tenant = targetType({
  facts: { tenant: z.string() },
  searchedBy: [],
  options: {},
  keys: {},
  prepare: () => ({ derive: (text) => ({ targets: [{ type: "tenant", tenant: text }] }) }),
  sampling: { unlisted: ["{tenant}"], patterns: () => [] },
  advice: undefined,
});
