// The forms in which a decision's payload is stored. Digests and exports are of the full form, which holds the request
// and the policy's input. Since the input mostly repeats the request, the compact form holds only what it adds.
import { hash } from "node:crypto";
import type { Call, Reason } from "../call.js";
import { type Added, buildInput } from "../policy-input.js";
import { payloadText, type Row } from "./row.js";
import { type DecisionPayload, proposedCall } from "./stored.js";

const FULL = 1;
const COMPACT = 2;

interface CompactPayload extends Pick<DecisionPayload, "identity" | "withheld" | "reasons"> {
  version?: number;
  salt: string;
  call: DecisionPayload["request"];
  /** Of the arguments, only those that normalizing changed or filled in. */
  added: Added;
}

/** Each part is JSON text. With `added`, from `addedText`, the payload is stored in the compact form. */
export type PayloadParts = Partial<Record<keyof DecisionPayload | "result" | "added", string>>;

type Written = Required<Pick<Row, "payload" | "payloadDigest">>;

export function writePayload(parts: PayloadParts, salt: string): Written {
  const { request, identity, input, withheld, result, reasons, added } = parts;
  const full = { request, identity, input, withheld, result, reasons };
  const stored = added
    ? { call: request, identity, added, withheld, reasons, version: `${COMPACT}` }
    : { ...full, version: `${FULL}` };
  return { payload: payloadText(stored, salt), payloadDigest: hash("sha256", payloadText(full, salt)) };
}

/** A call's stored payload, with other reasons in place of its own. */
export function withReasons(stored: string, reasons: Reason[]): Written {
  const payload = JSON.stringify({ ...(JSON.parse(stored) as CompactPayload), reasons });
  return { payload, payloadDigest: hash("sha256", fullPayload(payload)) };
}

/** `added` without what `call` says already. Undefined if the normalized arguments can't be merged from the rest. */
export function addedText({ action, resource }: Call, added: Added): string | undefined {
  const { arguments: sent = {} } = action;
  let args = added.arguments === action.arguments ? undefined : added.arguments;
  if (args && action.arguments) {
    const changed = Object.entries(args).filter(
      ([name, value]) => value !== sent[name] && JSON.stringify(value) !== JSON.stringify(sent[name]),
    );
    const names = Object.keys(args);
    args = changed.length > 0 ? Object.fromEntries(changed) : undefined;
    const merged = Object.keys({ ...sent, ...args });
    if (merged.length !== names.length || merged.some((name, at) => name !== names[at])) return undefined;
  }
  const name = added.name === action.name ? undefined : added.name;
  const sensitivity = added.sensitivity === resource?.sensitivity ? undefined : added.sensitivity;
  return JSON.stringify({ ...added, name, arguments: args, sensitivity });
}

interface Reader {
  payload(parsed: CompactPayload): DecisionPayload;
  /** The full form's text. */
  text(parsed: CompactPayload, stored: string): string;
}

const READERS: Record<number, Reader> = {
  [FULL]: {
    payload: ({ version, ...payload }) => payload,
    // It is cut as text, because a query's numbers keep their spelling.
    text(_, stored) {
      const end = `,"version":${FULL}}`;
      return stored.endsWith(end) ? `${stored.slice(0, -end.length)}}` : stored;
    },
  },
  [COMPACT]: {
    payload: expand,
    text({ salt, call, identity, added, withheld, reasons, version }, stored) {
      const compact = { salt, call, identity, added, withheld, reasons, version };
      return JSON.stringify(compact) === stored ? JSON.stringify(expand(compact)) : stored;
    },
  },
};

function expand({
  salt,
  call: request,
  identity,
  added,
  withheld,
  reasons,
}: CompactPayload): DecisionPayload {
  const call = proposedCall({ request, identity });
  if (!call) throw new Error("a stored payload has no call");
  const args = added.arguments && { ...call.action.arguments, ...added.arguments };
  const input = buildInput(call, { ...added, arguments: args });
  return { salt, request, identity, input, withheld, reasons };
}

/** A payload that names no version is known by its members. */
function readerOf({ added, version = added ? COMPACT : FULL }: Partial<CompactPayload>): Reader {
  const reader = READERS[version];
  if (!reader) throw new Error(`a stored payload has version ${version}, which needs a later Octroi`);
  return reader;
}

/** Whether a payload has the full form and names no version, as all from before schema 4 do. */
export function isUnversionedFull(stored: string): boolean {
  return /^\{"salt":"[^"]*","request":/.test(stored) && !stored.endsWith(`"version":${FULL}}`);
}

export function parsePayload(stored: string): DecisionPayload {
  const parsed = JSON.parse(stored) as CompactPayload;
  return readerOf(parsed).payload(parsed);
}

/** The text that a decision's digest covers. Text that Octroi did not write is left as it is, and so fails to verify. */
export function fullPayload(stored: string): string {
  try {
    const parsed = JSON.parse(stored) as CompactPayload;
    return readerOf(parsed).text(parsed, stored);
  } catch {
    return stored;
  }
}
