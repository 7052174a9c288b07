// The enforcement core: `authorize` a call, run it, then `recordOutcome`. It knows nothing of MCP.
export { Octroi } from "../client.js";
export { codeOf, messageOf, remedyFor } from "../errors.js";
export { isObject, type JsonCodec } from "../json.js";
export type * from "../messages.js";
export { authorize, explainDenial } from "./authorize.js";
export type { EnforcerOptions } from "./options.js";
export { recordOutcome, release } from "./outcome.js";
export { literalPieces, matchesPieces } from "./names.js";
export { compilePatterns, type Patterns } from "./patterns.js";
export { type FindBelow, type Resolution, resolvePaths } from "./resolve.js";
export { type Entry, findMatches, type ListFolder, MAX_ENTRIES, type Opens } from "./walk.js";
