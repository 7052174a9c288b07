// Makes sample texts from patterns with wildcards: of each pattern, and of the places where patterns overlap.
import { groupBy } from "../manifest/listing.js";
import { ANY, NAME, ONE } from "../targets/sampling.js";

/** One list of the settings, used in one way. Texts that fall into the same lists are alike. */
export interface PatternList {
  patterns: Pattern[];
  /** Whether it can narrow the overlap of two other lists further, as a condition or an exception does. */
  refines: boolean;
}

export interface Pattern {
  text: string;
  /** The entry that it comes from, if that is one whose overlaps with all others are wanted. */
  entry?: string;
}

export interface SampleText extends Pattern {
  /** The same for texts that fall into the same lists. */
  region: string;
  /** Which of `FILLS` stands for the wildcards. Absent if the pattern has none. */
  fill?: number;
}

const WILDCARD = new RegExp(`[${ANY}${NAME}${ONE}]`, "g");
const MOST_OVERLAPS = 32;
const MOST_SINGLES = 150;
const MOST_PAIRS = 50_000;

/** A readable name, nothing, and a text that a pattern is unlikely to match by chance. */
const FILLS: Record<string, string>[] = [
  { [ANY]: "example", [NAME]: "example", [ONE]: "x" },
  { [ANY]: "", [NAME]: "example", [ONE]: "x" },
  { [ANY]: "", [NAME]: "", [ONE]: "x" },
  { [ANY]: "zq/zq/zq/zq/zq", [NAME]: "zq", [ONE]: "q" },
];

export const filled = (pattern: string, fill = 0): string =>
  pattern.replace(WILDCARD, (it) => FILLS[fill]![it]!);

/** With `tooMany`, long lists are thinned, and it is called if even the wanted entries can't all be tried. */
export function* sampleTexts(lists: PatternList[], tooMany?: () => void): Generator<SampleText> {
  const all = distinct(lists.flatMap(({ patterns }) => patterns));
  let wanted = all.filter(({ entry }) => entry !== undefined);
  if (tooMany && wanted.length * all.length > MOST_PAIRS) {
    tooMany();
    wanted = [];
  }
  const isThinned = tooMany !== undefined && all.length > MOST_SINGLES;
  const singles = isThinned ? [...wanted, ...thinned(lists, all)] : all;
  const pairs = overlapsOf(wanted, all);
  const triples = overlapsOf(
    pairs,
    lists.flatMap(({ patterns, refines }) => (refines ? patterns : [])),
  );
  const tests = lists.flatMap(({ patterns }) => {
    const source = `^(?:${patterns.map(({ text }) => regexSource(text)).join("|")})$`;
    return [new RegExp(source, "s"), new RegExp(source, "si")];
  });
  const regionOf = (text: string) => tests.map((test) => Number(test.test(text))).join("");
  for (const { text: pattern, entry } of distinct([...singles, ...pairs, ...triples])) {
    const isBrief = isThinned && entry === undefined;
    const texts = FILLS.slice(0, isBrief ? 2 : undefined).map((_, fill) => filled(pattern, fill));
    for (const text of new Set(texts))
      yield { text, entry, region: regionOf(text), fill: text === pattern ? undefined : texts.indexOf(text) };
    if (isBrief) continue;
    // What forbids often ignores letter case, and what permits does not.
    const upper = texts[0]!.replace(/[a-z](?=[^a-z]*(?:example)?$)/, (letter) => letter.toUpperCase());
    for (const text of [upper, texts[0]!.toLowerCase()]) yield { text, region: regionOf(text) };
  }
}

/** One pattern for each set of lists that holds it. */
function thinned(lists: PatternList[], all: Pattern[]): Pattern[] {
  const texts = lists.map(({ patterns }) => new Set(patterns.map(({ text }) => text)));
  const alike = groupBy(all, ({ text }) => [texts.map((own) => Number(own.has(text))).join("")]);
  return [...alike.values()].map(([first]) => first!);
}

function distinct(patterns: Pattern[]): Pattern[] {
  const found = new Map<string, Pattern>();
  for (const pattern of patterns)
    if (found.get(pattern.text)?.entry === undefined) found.set(pattern.text, pattern);
  return [...found.values()];
}

function overlapsOf(firsts: Pattern[], seconds: Pattern[]): Pattern[] {
  const others = distinct(seconds);
  return distinct(
    distinct(firsts).flatMap(({ text: first, entry }) =>
      others.flatMap(({ text: second }) => {
        // Where the two differ in letter case, either spelling may be the one that counts.
        const hasCapitals = (first + second).toLowerCase() !== first + second;
        const found = [...overlaps(first, second), ...(hasCapitals ? overlaps(second, first) : [])];
        return found.map((text) => ({ text, entry }));
      }),
    ),
  );
}

/** Patterns for the texts that match both, whatever the letter case. */
function overlaps(first: string, second: string): string[] {
  const known = new Map<number, string[]>();
  const repeats = (it?: string) => it === ANY || it === NAME;
  function from(i: number, j: number): string[] {
    const [a, b] = [first[i], second[j]];
    if (a === undefined && b === undefined) return [""];
    const shared = a === undefined || b === undefined ? undefined : sharedBy(a, b);
    if (!repeats(a) && !repeats(b)) return shared ? from(i + 1, j + 1).map((rest) => shared + rest) : [];
    const key = i * (second.length + 1) + j;
    if (known.has(key)) return known.get(key)!;
    // A wildcard either ends here, or takes what the other pattern has next.
    const ended = [...(repeats(a) ? from(i + 1, j) : []), ...(repeats(b) ? from(i, j + 1) : [])];
    const taken = shared && !repeats(shared) ? from(repeats(a) ? i : i + 1, repeats(b) ? j : j + 1) : [];
    const found = repeats(shared)
      ? ended.map((rest) => (rest.startsWith(shared) ? rest : shared + rest))
      : [...ended, ...taken.map((rest) => shared + rest)];
    return known.set(key, [...new Set(found)].slice(0, MOST_OVERLAPS)).get(key)!;
  }
  return first === second ? [] : from(0, 0);
}

/** What two places of a pattern both match. */
function sharedBy(a: string, b: string): string | undefined {
  const width = (it: string) => [ONE, NAME, ANY].indexOf(it);
  const [narrow, wide] = width(a) <= width(b) ? [a, b] : [b, a];
  if (width(wide) < 0) return a.toLowerCase() === b.toLowerCase() ? a : undefined;
  return wide === NAME && narrow === "/" ? undefined : narrow;
}

export function regexSource(pattern: string): string {
  const sources: Record<string, string> = { [ANY]: ".*", [NAME]: "[^/]*", [ONE]: "." };
  return pattern.replace(/[$(-+.?[-^{-}]/g, "\\$&").replace(WILDCARD, (it) => sources[it]!);
}
