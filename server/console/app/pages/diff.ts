// What a bundle would widen and narrow, for the person who is about to make it active.
import type { VNode } from "preact";
import type { Change } from "../../../analysis/diff/diff.js";
import type { RevisionDiff } from "../../../analysis/diff/thread.js";
import { get } from "../api.js";
import { type Content, group, literal, tag } from "../dom.js";
import { folded } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";

const MOST_OPEN = 5;

export function DiffSummary({ revision }: { revision: string }): VNode {
  const live = useLive((): Promise<RevisionDiff> => get(`/v1/bundles/${encodeURIComponent(revision)}/diff`));
  return group(
    loaded(live, ({ from, summary, widened, unjudged, narrowed }) => [
      tag("p", "Compared with ", literal(from), ": ", tag("strong", summary), "."),
      section("Widened", widened),
      section("Can't judge", unjudged),
      section("Narrowed", narrowed),
    ]),
  );
}

function section(heading: string, changes: Change[]): Content {
  const rest = changes.slice(MOST_OPEN);
  return (
    changes.length > 0 && [
      tag("h3", heading),
      listOf(changes.slice(0, MOST_OPEN)),
      rest.length > 0 && folded(`${rest.length} more`, () => listOf(rest)),
    ]
  );
}

function listOf(changes: Change[]): Content {
  return tag(
    "ol.changes",
    changes.map(({ about, what, example }) =>
      tag(
        "li",
        tag("strong", literal(about)),
        tag("div", literal(what)),
        example && tag("div.faint", literal(example.text)),
      ),
    ),
  );
}
