// What screening puts in place of the text that it removes.

export const CUT_MARK = "…[cut]";
const MASK_OPENING = "[REDACTED:";

export function maskOf(kind: string): string {
  return `${MASK_OPENING}${kind}]`;
}

/** The mask of a secret in a call. Equal secrets have equal digests. */
export function recordedMaskOf(kind: string, length: number, digest: string): string {
  return maskOf(`${kind} length:${length} hmac:${digest}`);
}

export const RECORDED_MASK = /\[REDACTED:[\w.-]{1,128} length:\d+ hmac:[\da-f]+\]/;

/** A recorded call that can be judged again, with `sample` in place of each mask. */
export function withSamples<Value>(recorded: Value, sample: string): Value {
  return JSON.parse(JSON.stringify(recorded).split(RECORDED_MASK).join(sample)) as Value;
}

/** It counts as a secret wherever it stands. */
export const SAMPLE_TOKEN = `ghp_${"0".repeat(36)}`;

export function truncationNote(bytes: number, limit: number): string {
  return `[Truncated: the result was cut from ${bytes} to at most ${limit} bytes.]`;
}

/** A blob is masked inside its base64, where the text has one spelling for each of three offsets. */
const ENCODED_OPENINGS = [0, 1, 2].map((offset) =>
  Buffer.from(" ".repeat(offset) + MASK_OPENING)
    .toString("base64")
    .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + MASK_OPENING.length) * 4) / 3)),
);

/** Backslashes may escape a mark's brackets, as in a shell command. */
const MARK = new RegExp(
  [
    String.raw`\[REDACTED:[\w.-]{1,128}\\{0,4}\]`,
    RECORDED_MASK.source,
    String.raw`(?:…|\\u2026)\\{0,4}\[cut\\{0,4}\]`,
    String.raw`\[Truncated: the result was cut from \d`,
    ...ENCODED_OPENINGS,
  ].join("|"),
);

export function hasMark(text: string): boolean {
  return MARK.test(text);
}
