// A diff for a terminal, and for a pull request.
import type { Change, Diff } from "../../../analysis/diff/diff.js";

function sectionsOf({ widened, narrowed, unjudged }: Diff): [heading: string, changes: Change[]][] {
  const sections = {
    Widened: widened,
    "Can't judge": unjudged,
    Narrowed: narrowed,
  };
  return Object.entries(sections).filter(([, changes]) => changes.length > 0);
}

/** It shows at most `most` changes under each heading. */
export function diffLines(title: string, diff: Diff, most = Infinity): string[] {
  return [
    `${title}: ${diff.summary}.`,
    ...sectionsOf(diff).flatMap(([heading, changes]) => [
      "",
      heading,
      ...changes
        .slice(0, most)
        .flatMap(({ about, what, example }) => [
          `  ${about}: ${what}`,
          ...(example ? [`    ${example.text}`] : []),
        ]),
      ...(changes.length > most
        ? [`  and ${changes.length - most} more, which \`octroi policy diff\` lists`]
        : []),
    ]),
  ];
}

export function diffMarkdown(diff: Diff): string[] {
  return [
    `## Policy: ${diff.summary}`,
    ...sectionsOf(diff).flatMap(([heading, changes]) => [
      "",
      `### ${heading}`,
      "",
      ...changes.flatMap(({ about, what, example }) => [
        `- ${code(about)}: ${code(what)}`,
        ...(example ? [`  - ${code(example.text)}`] : []),
      ]),
    ]),
  ];
}

/** Names come from the change under review, so none may be read as Markdown. */
function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence + (fence.length > 1 ? ` ${text} ` : text) + fence;
}
