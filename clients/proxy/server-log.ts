import type { GuardOptions } from "../typescript/src/guard/index.js";
import type { Quota } from "./quota.js";

const MAX_HELD_BYTES = 64 * 1024;
/** Nobody may be reading this process's stderr. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** Copies a server's stderr to this process's, screened: a desktop client keeps it, and may show it. */
export async function relayLog(
  { client, server }: GuardOptions,
  stderr: AsyncIterable<Buffer>,
  quota: Quota,
  redact = (text: string) => text,
): Promise<void> {
  async function relay(lines: Buffer): Promise<void> {
    if (lines.length === 0 || process.stderr.writableLength > MAX_UNREAD_BYTES) return;
    if (quota.charge("stderr", lines.length)) return;
    const screened = await client.screen({ text: redact(lines.toString()), server }).catch(() => undefined);
    process.stderr.write(
      screened?.text ?? "octroi: the server's log is withheld because it could not be screened\n",
    );
  }

  let held = Buffer.alloc(0);
  for await (const chunk of stderr) {
    held = Buffer.concat([held, chunk]);
    // Whole lines only, so that a secret is not split in two.
    const end = held.lastIndexOf("\n") + 1 || (held.length > MAX_HELD_BYTES ? held.length : 0);
    await relay(held.subarray(0, end));
    held = held.subarray(end);
  }
  await relay(held);
}
