import { targetType } from "./target.js";

export const tenant = targetType({
  options: {},
  keys: {},
  prepare: () => ({ derive: (text) => ({ targets: [{ type: "tenant", tenant: text }] }) }),
});
