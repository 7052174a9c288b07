// JSON whose numbers keep their spelling.
import { randomUUID } from "node:crypto";

const PLACEHOLDER = randomUUID();
let met: string[] | undefined;

/** JSON that stays text on its way through, so that its numbers keep their spelling and it is not parsed twice. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    if (!met) return JSON.parse(this.text);
    met.push(this.text);
    return PLACEHOLDER;
  }
}

/** `JSON.stringify` that writes each `RawJson` as it is. */
export function stringify(value: unknown): string {
  const texts: string[] = (met = []);
  try {
    const json = JSON.stringify(value);
    let next = 0;
    return texts.length === 0 ? json : json.replaceAll(`"${PLACEHOLDER}"`, () => texts[next++]!);
  } finally {
    met = undefined;
  }
}

/** Replaces each number outside a string. One pattern for a whole string would overflow its stack on a long one. */
export function replaceNumbers(json: string, replace: (number: string) => string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let replaced = "";
  let copied = 0;
  for (let match; (match = token.exec(json));) {
    if (match[0] === '"') token.lastIndex = endOfString(json, token.lastIndex);
    else {
      const replacement = replace(match[0]);
      if (replacement === match[0]) continue;
      replaced += json.slice(copied, match.index) + replacement;
      copied = token.lastIndex;
    }
  }
  return replaced + json.slice(copied);
}

function endOfString(text: string, start: number): number {
  let index = start;
  while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
  return Math.min(index + 1, text.length);
}
