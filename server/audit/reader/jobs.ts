// What search and the index read out of stored payloads. A call's text can make that as costly as checking it was.
import { parse } from "jsonc-parser";
import type { Call } from "../../call.js";
import { parsePayload } from "../compact.js";
import { type RecordedCall, storedNames, termHashesOf } from "../index/targets.js";
import { hasArgument, type WantedArgument } from "../search/argument.js";
import { summaryOf } from "../search/summary.js";
import { type Reach, reachOf } from "../search/target.js";

const PREVIEW_LENGTH = 200;

export interface Brief {
  /** The start of the arguments' JSON. */
  preview?: string;
  /** What the call runs and acts on, in a line. */
  summary?: string;
}

/** Undefined if someone has damaged one of the payloads. */
function terms(payloads: string[]): number[] | undefined {
  try {
    return [...new Set(payloads.flatMap((payload) => termHashesOf(storedNames(payload))))];
  } catch {
    return undefined;
  }
}

/** For each call that passes both filters, how it reaches the target. */
function matches(payloads: string[], target?: string, argument?: WantedArgument): Reach[] {
  const reachIn = target ? reachOf(target) : () => true as const;
  return payloads.map((payload) =>
    argument && !hasArgument(payload, argument) ? undefined : reachIn(payload),
  );
}

function briefs(payloads: { text: string; whole: boolean }[]): Brief[] {
  return payloads.map(({ text, whole }) => {
    const call = whole ? parsePayload(text) : callAtStart(text);
    const preview = JSON.stringify(call.request?.action?.arguments)?.slice(0, PREVIEW_LENGTH);
    return { preview, summary: summaryOf(call) };
  });
}

/** Both forms of a payload start with the request. This parser takes JSON that is cut short. */
function callAtStart(start: string): RecordedCall {
  const { call, request = call } = parse(start) as { call?: Partial<Call>; request?: Partial<Call> };
  return { request };
}

export const READER_JOBS = { terms, matches, briefs };
