// A comment of the form `# octroi-accept CODE: REASON` accepts a warning, on the warning's line or just above it.
import type { Problem } from "../../manifest/problem.js";

export interface Comment {
  file: string;
  line: number;
  text: string;
  /** Whether nothing else is on its line. */
  alone: boolean;
}

export interface LocatedProblem extends Problem {
  file: string;
  line: number;
}

const MARKER = /^#+\s*octroi-accept\b/;
const ACCEPTANCE = /^#+\s*octroi-accept\s+(\w+)\s*:\s*\S/;

/** The warnings that remain, by position, with one more for each such comment that accepts nothing. */
export function withoutAccepted(warnings: LocatedProblem[], comments: Comment[]): LocatedProblem[] {
  const commentLines = new Set(
    comments.filter(({ alone }) => alone).map(({ file, line }) => `${line} ${file}`),
  );
  const acceptances = comments
    .filter(({ text }) => MARKER.test(text))
    .map(({ file, line, text }) => {
      let target = line;
      while (commentLines.has(`${target} ${file}`)) target++;
      const code = ACCEPTANCE.exec(text)?.[1];
      return { file, line, target, code, key: keyOf({ file, line: target, code }) };
    });
  const raised = new Set(warnings.filter(({ code }) => code).map(keyOf));
  const accepted = new Set(acceptances.filter(({ code }) => code).map(({ key }) => key));
  const unused = acceptances
    .filter(({ key }) => !raised.has(key))
    .map(({ file, line, target, code }) => ({
      file,
      line,
      place: [],
      ...(code
        ? {
            message: `line ${target} has no ${code} warning to accept`,
            cure: "Remove this comment, or move it to the warning's line",
          }
        : { message: "this comment accepts nothing", cure: "Write `# octroi-accept CODE: REASON`" }),
    }));
  return [...warnings.filter((warning) => !accepted.has(keyOf(warning))), ...unused].sort(
    (a, b) => a.file.localeCompare(b.file) || a.line - b.line,
  );
}

/** What follows a warning's message: its cure, and the code that accepts it. */
export function advice({ cure, code }: Problem): string {
  return `${cure ? `. ${cure}.` : ""}${code ? ` [${code}]` : ""}`;
}

function keyOf({ file, line, code }: { file: string; line: number; code?: string }): string {
  return `${code} ${line} ${file}`;
}
