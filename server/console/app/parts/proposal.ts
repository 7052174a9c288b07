// What a call would do: what it reaches, then its edits or its command, then every other argument.
import { type Edit, proposalOf, type ProposedCall, type Run } from "../../../targets/proposal.js";
import { type Content, literal, tag } from "../dom.js";
import { plural } from "../format.js";
import { type Allowance, allowanceOf, drawList, drawText, drawValue } from "./json.js";
import { callout, facts, folded } from "./layout.js";

const LINES = { "+": "ins", "-": "del", " ": "div" };

/** Nothing in it scrolls by itself. What is left out has a button, and `generous` leaves out far less. */
export function proposalView(call: ProposedCall, generous = false): Content {
  const { reach, doubts, edits, command, rest } = proposalOf(call);
  const part = (title: Content, draw: (left: Allowance) => Content): Content => [
    title,
    tag("div.json", draw(allowanceOf(generous))),
  ];
  const names = (list: string[]) =>
    drawList(list, "names", allowanceOf(generous), (it) => tag("div", literal(it)));
  const headings = Object.entries(reach).map(([key, list]) => [key, names(list)] as const);
  const isPlain = edits.length === 0 && command === undefined;
  return tag(
    "div.proposal",
    headings.length > 0 && facts(Object.fromEntries(headings)),
    doubts.length > 0 && callout("warning", "It may reach more.", doubts.join(" ")),
    edits.length > 0 && part(false, (left) => drawList(edits, "edits", left, drawEdit)),
    command !== undefined && part(tag("h3", "Command"), (left) => drawText("string", command, left)),
    (isPlain || Object.keys(rest).length > 0) &&
      part(tag("h3", isPlain ? "Arguments" : "Other arguments"), (left) => drawValue(rest, left)),
  );
}

function drawEdit({ file, mode, runs }: Edit, allowance: Allowance): Content {
  const header = tag("header", drawText("file", file, allowance), tag("strong", mode));
  return tag("div.edit", header, drawRuns(runs, allowance));
}

function drawRuns(runs: Run[], allowance: Allowance): Content {
  const rows = runs.flatMap((run) =>
    run.far ? [run] : run.lines.map((line) => ({ ...run, lines: [line] })),
  );
  return drawList(rows, "lines", allowance, ({ sign, lines, far }, left) =>
    far
      ? folded(plural(lines.length, "unchanged line"), () => drawRuns([{ sign, lines }], allowanceOf(true)))
      : tag(`${LINES[sign]}.line`, drawText("text", lines[0]!, left, false)),
  );
}
