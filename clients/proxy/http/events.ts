// Event streams, and when to take up one that broke off.
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { type Frame, MAX_MESSAGE_BYTES, TOO_LARGE } from "../frames.js";
import type { HttpResponse } from "./client.js";

const DEFAULT_RETRY_MS = 1000;
const SHORTEST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 30_000;
/** For the names of an event's fields. */
const SPARE_LENGTH = 1024;

/** Where a stream broke off, and how long its server asked to be left alone. */
export interface Resumption {
  lastEventId?: string;
  retryMs?: number;
}

export class EventTooLarge extends Error {}

export function isEventStream(response: HttpResponse): boolean {
  return /^text\/event-stream\b/i.test(response.header("content-type") ?? "");
}

/** Yields the data of each message, and keeps `resumption` up to date. */
export async function* readEvents(
  stream: AsyncIterable<Buffer>,
  resumption: Resumption,
): AsyncGenerator<Frame> {
  const decoder = new TextDecoder();
  const frames: Frame[] = [];
  let hasOverflowed = false;
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_BYTES + SPARE_LENGTH,
    onError: ({ type }) => (hasOverflowed ||= type === "max-buffer-size-exceeded"),
    onRetry: (ms) => (resumption.retryMs = ms),
    onEvent({ id, event = "message", data }) {
      resumption.lastEventId = id ?? resumption.lastEventId;
      if (event === "message")
        frames.push({ text: data, isTooLarge: Buffer.byteLength(data) > MAX_MESSAGE_BYTES });
    },
  });
  for await (const chunk of stream) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* frames.splice(0);
    if (hasOverflowed) throw new EventTooLarge(TOO_LARGE);
  }
}

/** Waits before a stream is opened again: twice as long after each failure in a row. */
export function pause(
  { retryMs = DEFAULT_RETRY_MS }: Resumption,
  failures: number,
  signal: AbortSignal,
): Promise<void> {
  const ms = Math.min(Math.max(retryMs, SHORTEST_RETRY_MS) * 2 ** failures, LONGEST_RETRY_MS);
  return sleep(ms, undefined, { signal }).catch(() => {});
}
