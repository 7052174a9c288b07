import type { VNode } from "preact";
import { get, type Query } from "../api.js";
import { type Content, group, literal, tag, use } from "../dom.js";
import { count, percent, span } from "../format.js";
import { type Counts, legend, ranking, TimeChart } from "../parts/charts.js";
import { switcher } from "../parts/controls.js";
import { card, empty, figure, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { toolName } from "../parts/marks.js";
import type { Overview } from "../shapes.js";
import { href, isSearchable, type Visit } from "../visit.js";

const WINDOWS = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days" };
const KINDS: Record<string, string> = { read: "Reads", write: "Writes", destructive: "Destructive" };

export function OverviewPage({ viewer: { tenant, server }, query: { window = "24h" } }: Visit): VNode {
  const live = useLive(() => get<Overview>("/v1/overview", { window }), 15_000);
  return group(
    heading(
      "Overview",
      [
        "What agents asked for, and what they were told.",
        tenant && [" These totals cover only the tenant ", literal(tenant), "."],
        server && [" They count only calls to the server ", literal(server), "."],
      ],
      switcher("overview", "window", WINDOWS, window),
    ),
    loaded(live, (overview) => [
      totals(overview),
      history(overview),
      tag(
        "div.columns.three",
        kinds(overview),
        topDenied("Top denied tools", overview, overview.deniedTools, (it) => toolName(it.server, it.tool)),
        topDenied("Top reasons for denial", overview, overview.deniedReasons, (it) => literal(it.reason)),
      ),
    ]),
  );
}

function sum(rows: Counts[], name: keyof Counts): number {
  return rows.reduce((total, row) => total + row[name], 0);
}

function totals({ buckets, confirms, revision }: Overview): Content {
  const [allowed, denied] = [sum(buckets, "allowed"), sum(buckets, "denied")];
  const all = allowed + denied + confirms;
  return tag(
    "div.figures",
    figure("Decisions", count(all), confirms > 0 ? `${count(confirms)} asked to confirm` : "in this period"),
    figure("Allowed", count(allowed), percent(allowed, all)),
    figure("Denied", count(denied), percent(denied, all)),
    revision
      ? figure("Active revision", literal(revision))
      : figure("Active revision", "None", "every call is denied"),
  );
}

function history({ buckets, stepMs }: Overview): Content {
  const title = "Decisions over time";
  if (sum(buckets, "allowed") + sum(buckets, "denied") === 0)
    return card(title, empty("No decisions in this period", "They appear once a guarded server is called."));
  const caption = tag("footer.faint", `Each column is ${span(stepMs)}, in UTC.`);
  return card(title, [use(TimeChart, { buckets, stepMs }), caption], legend());
}

function search({ buckets }: Overview, filters: Query): string | undefined {
  const canSearch = Object.values(filters).every((name) => name === null || isSearchable(name));
  return canSearch ? href("decisions", { ...filters, since: buckets[0]!.time }) : undefined;
}

function kinds(overview: Overview): Content {
  const rows = overview.kinds.map(({ kind, ...counts }) => ({
    ...counts,
    label: kind ? KINDS[kind] : "Not in a manifest",
    link: kind ? search(overview, { kind }) : undefined,
    note: counts.denied > 0 ? `${count(counts.denied)} denied of ` : "",
  }));
  return card("Reads against writes", ranking(rows));
}

function topDenied<Entry extends { count: number }>(
  title: string,
  overview: Overview,
  entries: Entry[],
  labelOf: (entry: Entry) => Content,
): Content {
  const rows = entries.map((entry) => {
    const { count: denied, ...filters } = entry;
    return {
      allowed: 0,
      denied,
      label: labelOf(entry),
      note: "",
      link: search(overview, { allow: "false", ...filters }),
    };
  });
  return card(
    title,
    rows.length > 0 ? ranking(rows) : empty("No denies", "Nothing was denied in this period."),
  );
}
