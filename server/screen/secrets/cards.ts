// Payment card numbers. One long id in fifty would pass for one, so bare digits count only where cards are mentioned.
import { eachMatch, endOf, type Finder } from "./span.js";

const DIGITS = /(?<![\w.-])[2-6]\d{3}([ -]?)(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?![\w-]|\.\d)/g;
const ISSUED = /^(?:(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12})$/;
const CARD_WORD = /(?<!dis|wild|v)card(?!inal)|credit|payment|visa|amex|(?<![a-z])(?:pan|ccn?)(?![a-z])/i;

export const findCards: Finder = (text, report) => findCardsIn(text, () => mentionsCards(text), report);

export function mentionsCards(text: string): boolean {
  return CARD_WORD.test(text);
}

/** `isMentioned` is asked at most once. */
export function findCardsIn(text: string, isMentioned: () => boolean, report: Parameters<Finder>[1]): void {
  let mentioned: boolean | undefined;
  eachMatch(DIGITS, text, (match) => {
    if (isCard(match[0].replace(/\D/g, "")) && (match[1] || (mentioned ??= isMentioned())))
      report({ start: match.index, end: endOf(match), kind: "card_number" });
  });
}

/** Luhn's check doubles every second digit from the right. */
function isCard(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, at) => Number(digit) * (1 + (at % 2)));
  return ISSUED.test(digits) && weighted.reduce((sum, each) => sum + each - (each > 9 ? 9 : 0), 0) % 10 === 0;
}
