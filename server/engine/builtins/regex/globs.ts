// Whether two patterns of characters, `.`, `[sets]`, `*` and `+` can match one text. OPA's answer is not
// the exact one (it finds nothing common to `a*b*` and `a`), and this gives OPA's.
import { fail } from "../operands.js";

type Range = [first: number, last: number];

interface Token {
  kind: "character" | "dot" | "set";
  /** Sorted and apart. */
  ranges: Range[];
  repeat: string;
}

const TOKEN = /(?:\[((?:\\.|[^\\\]])*)\]|(\\.|[^\\[\]*+]))([*+]?)/gsuy;
const SET_MEMBER = /(\\.|[^-])(?:-(\\.|[^-]))?/gsuy;

export function globsMatch(first: string, second: string): boolean {
  const [a, b] = [tokenize(first), tokenize(second)];
  const plain = (x?: Token, y?: Token): boolean => x?.repeat === "" && y?.repeat === "";

  // Plain tokens at either end must pair off. The innermost pair stays, so that no pattern is left empty.
  let head = 0;
  for (; plain(a[head], b[head]); head++) if (!overlap(a[head]!, b[head]!)) return false;
  head = Math.max(head - 1, 0);
  let tail = 0;
  for (; head + tail < Math.min(a.length, b.length) && plain(a.at(-1 - tail), b.at(-1 - tail)); tail++) {
    if (!overlap(a.at(-1 - tail)!, b.at(-1 - tail)!)) return false;
  }
  tail = Math.max(tail - 1, 0);
  return meet(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
}

function meet(a: Token[], b: Token[]): boolean {
  const failed = new Set<string>();

  function from(x: Token[], i: number, y: Token[], j: number): boolean {
    for (; x[i]?.repeat === "" && y[j]?.repeat === ""; i++, j++) if (!overlap(x[i]!, y[j]!)) return false;
    if (i === x.length || j === y.length) return i === x.length && j === y.length;
    const state = `${x === a} ${i} ${j}`;
    if (failed.has(state)) return false;
    failed.add(state);
    return x[i]!.repeat ? repeated(x, i, y, j) : repeated(y, j, x, i);
  }

  function repeated(x: Token[], i: number, y: Token[], j: number): boolean {
    if (x[i]!.repeat === "*") return absorb(x, i, y, j);
    if (!overlap(x[i]!, y[j]!)) return false;
    return absorb(x, i, y, j + 1) || (y[j]!.repeat !== "" && from(x, i + 1, y, j));
  }

  /** Lets `x[i]` take tokens of `y` until the rest of both meet. */
  function absorb(x: Token[], i: number, y: Token[], j: number): boolean {
    const next = x[i + 1];
    for (; j < y.length; j++) {
      if (next && overlap(next, y[j]!) && from(x, i + 1, y, j)) return true;
      if (!overlap(x[i]!, y[j]!)) return false;
    }
    return !next;
  }

  return from(a, 0, b, 0);
}

function overlap(a: Token, b: Token): boolean {
  if (a.kind === "dot" || b.kind === "dot") return true;
  return a.ranges.some(([first, last]) => b.ranges.some((other) => first <= other[1] && other[0] <= last));
}

/** Equal repeated tokens in a row become one. */
function tokenize(glob: string): Token[] {
  const tokens: Token[] = [];
  for (const [, set, single, repeat = ""] of matchWhole(glob, TOKEN)) {
    const kind = set !== undefined ? "set" : single === "." ? "dot" : "character";
    const ranges = set !== undefined ? setRanges(set) : [range(single!)];
    const last = tokens.at(-1);
    if (!(repeat && last?.repeat && last.kind === kind && last.ranges.join() === ranges.join())) {
      tokens.push({ kind, ranges, repeat });
    } else if (repeat === "+") {
      last.repeat = repeat;
    }
  }
  return tokens;
}

function setRanges(set: string): Range[] {
  const members = matchWhole(set, SET_MEMBER).map(([, first, last]) => range(first!, last));
  const merged: Range[] = [];
  for (const member of members.sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && member[0] <= previous[1] + 1) previous[1] = Math.max(previous[1], member[1]);
    else merged.push(member);
  }
  return merged;
}

function range(first: string, last = first): Range {
  const code = (character: string): number => character.codePointAt(character.startsWith("\\") ? 1 : 0)!;
  return code(first) <= code(last) ? [code(first), code(last)] : fail("range out of order");
}

function matchWhole(text: string, pattern: RegExp): RegExpExecArray[] {
  const found = [...text.matchAll(pattern)];
  return found.map(([piece]) => piece).join("") === text ? found : fail("invalid glob");
}
