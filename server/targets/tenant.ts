import { targetType } from "./target.js";

export const tenant = targetType({
  options: {},
  keys: {},
  likelyName: /^tenant\w*$/i,
  prepare: () => ({ derive: (text) => ({ targets: [{ type: "tenant", tenant: text }] }) }),
});
