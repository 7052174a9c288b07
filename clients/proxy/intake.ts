// Takes in a server's output no faster than the proxy passes it on.
import { setImmediate as nextTick } from "node:timers/promises";
import type { Frame } from "./frames.js";
import { LARGE_BYTES, type Quota } from "./quota.js";

/** Past these sizes, a message needs its user's turn, and then the turn among all users of its server. */
const TURN_FROM_BYTES = [LARGE_BYTES, 2 * 1024 * 1024];
/** A server that stops in mid-message must not hold up the other large ones for longer. */
const LONGEST_READ_MS = 5000;
const FRAMES_IN_A_ROW = 64;

/** Cuts `output` into frames and delivers each. A large one keeps its turn until it has been passed on. */
export async function takeIn(
  output: AsyncIterable<Buffer>,
  cut: (chunks: AsyncIterable<Buffer>) => AsyncIterable<Frame>,
  quota: Quota,
  deliver: (frame: Frame) => Promise<unknown>,
): Promise<void> {
  const quotas = quota.server ? [quota, quota.server] : [quota];
  const turns: (() => void)[] = [];
  let size = 0;
  let frames = 0;
  let lapse: NodeJS.Timeout | undefined;

  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of output) {
      size += chunk.length;
      while (turns.length < quotas.length && size > TURN_FROM_BYTES[turns.length]!) {
        clearTimeout(lapse);
        // Waiting messages keep new requests out. They stop counting there, so that they get no reply withheld.
        const release = quota.hold(quota.excess() ? 0 : size);
        turns.push(await quotas[turns.length]!.takeTurn("server"));
        release();
        lapse = setTimeout(endAll, LONGEST_READ_MS, turns);
      }
      yield chunk;
    }
  }

  try {
    for await (const frame of cut(chunks())) {
      clearTimeout(lapse);
      size = 0;
      const own = turns.splice(0);
      void deliver(frame).finally(() => endAll(own));
      if (++frames % FRAMES_IN_A_ROW === 0) await nextTick();
    }
  } finally {
    clearTimeout(lapse);
    endAll(turns);
  }
}

function endAll(turns: (() => void)[]): void {
  for (const end of turns) end();
}
