// What the proxy imports. The package's public exports are in ../index.ts.
export * from "../enforce/index.js";
export type { Exchange, Handler } from "./exchange.js";
export { Gate, type Ports } from "./gate.js";
export * as rpc from "./jsonrpc.js";
export type { GuardOptions, RequestContext } from "./options.js";
export { listAllTools } from "./pages.js";
export { linkServer } from "./server-link.js";
export { createMemory } from "../memory.js";
