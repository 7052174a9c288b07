export { Octroi, type OctroiOptions } from "./client.js";
export { ServiceError } from "./errors.js";
export { execute, type Execution } from "./executor.js";
export { BlockedDestinationError, safeFetch, type SafeFetchOptions } from "./fetch/safe-fetch.js";
export { guard } from "./guard/guard.js";
export type { GuardOptions, RequestContext } from "./guard/options.js";
export type { JsonCodec } from "./json.js";
export type * from "./messages.js";
export type { TlsOptions } from "./transport.js";
