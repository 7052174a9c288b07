// A finding is accepted by an entry of `accept` in the settings, or by a comment of the form
// `# octroi-accept CODE: REASON` on its line or just above it.
import type { Problem, Review } from "../../manifest/problem.js";
import type { Acceptance } from "../../manifest/schema.js";

export interface Comment {
  file: string;
  line: number;
  text: string;
  /** Whether nothing else is on its line. */
  alone: boolean;
}

export interface Finding extends Problem {
  /** What an entry of `accept` names it by. */
  at?: string;
  isError?: boolean;
  /** Settings that come from a bundle have no file or line. */
  file?: string;
  line?: number;
}

export interface Reviewed extends Review {
  /** An entry for each finding that is accepted. One from `accept` is that same object. */
  accepted: Acceptance[];
}

/** A drafted line already ends in a comment. */
const MARKER = /^(?:# Guess[^#]*)?#+\s*octroi-accept\b/;
const ACCEPTANCE = /#\s*octroi-accept\s+(\w+)\s*:\s*(\S.*)/;

/** Describes the findings that remain, by position, with a warning for each comment that accepts nothing. */
export function review(
  findings: Finding[],
  describe: (finding: Finding) => string,
  accept: Acceptance[],
  comments: Comment[] = [],
): Reviewed {
  const written = acceptingComments(comments);
  const reasons = new Map(written.map(({ key, reason }) => [key, reason]));
  const entries = new Map(accept.map((entry) => [`${entry.code} ${entry.at}`, entry]));
  const raised = new Set(findings.filter(({ code }) => code).map(keyOf));
  const open: Finding[] = [];
  const accepted: Acceptance[] = [];
  for (const finding of findings) {
    const { code, at } = finding;
    const reason = reasons.get(keyOf(finding));
    const entry = code && at && (entries.get(`${code} ${at}`) ?? (reason && { code, at, reason }));
    if (entry) accepted.push(entry);
    else open.push(finding);
  }
  open.push(...written.filter(({ key }) => !raised.has(key)).map(unusedComment));
  open.sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0));
  const described = (finding: Finding) => describe(finding) + advice(finding);
  return {
    errors: open.filter(({ isError }) => isError).map(described),
    warnings: open.filter(({ isError }) => !isError).map(described),
    accepted,
  };
}

export function joinReviews(reviews: Reviewed[]): Reviewed {
  return {
    errors: reviews.flatMap(({ errors }) => errors),
    warnings: reviews.flatMap(({ warnings }) => warnings),
    accepted: reviews.flatMap(({ accepted }) => accepted),
  };
}

function acceptingComments(comments: Comment[]) {
  const commentLines = new Set(
    comments.filter(({ alone }) => alone).map(({ file, line }) => `${line} ${file}`),
  );
  return comments
    .filter(({ text }) => MARKER.test(text))
    .map(({ file, line, text }) => {
      let target = line;
      while (commentLines.has(`${target} ${file}`)) target++;
      const [, code, reason] = ACCEPTANCE.exec(text) ?? [];
      return { file, line, target, code, reason: reason?.trim(), key: keyOf({ file, line: target, code }) };
    });
}

function unusedComment({ file, line, target, code }: ReturnType<typeof acceptingComments>[number]): Finding {
  const [message, cure] = code
    ? [
        `line ${target} has no ${code} finding to accept`,
        "Remove this comment, or move it to the finding's line",
      ]
    : ["this comment accepts nothing", "Write `# octroi-accept CODE: REASON`"];
  return { file, line, place: [], message, cure };
}

/** What follows a finding's message: its cure, and the code that accepts it. */
function advice({ cure, code }: Problem): string {
  return `${cure ? `. ${cure}.` : ""}${code ? ` [${code}]` : ""}`;
}

function keyOf({ file, line, code }: Partial<Finding>): string {
  return `${code} ${line} ${file}`;
}
