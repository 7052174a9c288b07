import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Content, h, tag } from "../dom.js";
import { count, moment } from "../format.js";
import type { Overview } from "../shapes.js";
import { href } from "../visit.js";

type Bucket = Overview["buckets"][number];
export type Counts = Omit<Bucket, "time">;

const GRID_LINES = 4;
const LABELS = 6;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function legend(): Content {
  return tag("div.legend", tag("i.allowed"), "Allowed", tag("i.denied"), "Denied");
}

/** Stacked columns, each a link to its decisions. They are one stop for Tab, and the arrow keys move along them. */
export function TimeChart({ buckets, stepMs }: Pick<Overview, "buckets" | "stepMs">): VNode {
  const gridStep = roundUp(Math.max(...buckets.map(({ allowed, denied }) => allowed + denied)) / GRID_LINES);
  const top = gridStep * GRID_LINES;
  const last = buckets.length - 1;
  const [current, setCurrent] = useState(last);
  function onKeyDown(event: KeyboardEvent): void {
    const columns = [...(event.currentTarget as Element).children] as HTMLElement[];
    const at = columns.indexOf(event.target as HTMLElement);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key] ?? -1;
    if (!columns[next]) return;
    event.preventDefault();
    setCurrent(next);
    columns[next].focus();
  }
  const plot = h(
    "div.plot",
    { role: "group", "aria-label": "Decisions over time", onKeyDown },
    buckets.map((bucket, index) => {
      const until = buckets[index + 1]?.time ?? new Date(Date.parse(bucket.time) + stepMs).toISOString();
      return column(bucket, until, top, index === Math.min(current, last));
    }),
  );
  const levels = Array.from({ length: GRID_LINES + 1 }, (_, n) => compact.format(top - n * gridStep));
  return tag(
    "div.chart",
    h(
      "div.levels",
      { "aria-hidden": "true" },
      levels.map((level) => tag("span", level)),
    ),
    plot,
    h("div.ticks", { "aria-hidden": "true" }, ticks(buckets, stepMs)),
  );
}

/** Rounds up to the next of 1, 2, 3, 4, 5, 6, 8, 10, 15, 20 and so on. */
function roundUp(value: number): number {
  const decade = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const steps = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].map((step) => step * decade);
  return steps.find((step) => step >= value && Number.isInteger(step))!;
}

function column({ time, allowed, denied }: Bucket, until: string, top: number, isCurrent: boolean): Content {
  const period = `${moment(time).slice(0, 16)} to ${until.slice(11, 16)}`;
  const tally = `${count(allowed)} allowed, ${count(denied)} denied`;
  return h(
    "a.column",
    {
      href: href("decisions", { since: time, until }),
      tabIndex: isCurrent ? 0 : -1,
      "aria-label": `${period}: ${tally}`,
    },
    segments({ allowed, denied }, top),
    tag("span.readout", tag("span.faint", period), tag("strong", tally)),
  );
}

/** Axis labels at whole minutes, hours or days. */
function ticks(buckets: Bucket[], stepMs: number): Content {
  const minutes = (buckets.length * stepMs) / 60_000;
  const every = [10, 240, 1440, 7200].find((each) => minutes / each <= LABELS + 1)! * 60_000;
  return buckets.map(({ time }) => {
    const label = every < 86_400_000 ? time.slice(11, 16) : time.slice(5, 10);
    return tag("span", Date.parse(time) % every === 0 && tag("span", label));
  });
}

function segments(counts: Counts, whole: number): Content {
  return (["denied", "allowed"] as const).map(
    (name) =>
      counts[name] > 0 && h(`i.${name}`, { style: { flexBasis: `${(100 * counts[name]) / whole}%` } }),
  );
}

export interface Ranked extends Counts {
  label: Content;
  link?: string;
  note?: string;
}

/** Horizontal bars on one scale. */
export function ranking(rows: Ranked[]): Content {
  const longest = Math.max(...rows.map(({ allowed, denied }) => allowed + denied));
  const items = rows.map((row) =>
    tag(
      "li",
      h("a", { href: row.link }, row.label),
      tag("span", tag("span.faint", row.note), count(row.allowed + row.denied)),
      tag("div.bar", segments(row, longest)),
    ),
  );
  return tag("ol.ranking", items);
}
