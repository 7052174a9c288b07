import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { get } from "../api.js";
import { type Content, group, h, literal, tag, use } from "../dom.js";
import { count, plural } from "../format.js";
import { button, field, input } from "../parts/controls.js";
import { foldedJson } from "../parts/json.js";
import { callout, empty, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { kindTag } from "../parts/marks.js";
import { table } from "../parts/table.js";
import type { Catalog, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";
import { WhoMayCall } from "./tool-access.js";

const PORTION = 50;
const TYPING_MS = 250;

export function mayListTools({ rights, tenant, server }: Viewer): boolean {
  return rights.includes("publish") || (rights.includes("read") && (tenant ?? server) === undefined);
}

export function ToolsPage({ query }: Visit): VNode {
  const [asked, setAsked] = useState({ find: query.find ?? "", wanted: PORTION });
  const latest = useRef(asked);
  latest.current = asked;
  const live = useLive(() => loadTools(asked, () => latest.current === asked), 5000);
  useEffect(() => {
    const timer = live.data || live.failure ? setTimeout(live.refresh, TYPING_MS) : undefined;
    return () => clearTimeout(timer);
  }, [asked]);

  function onInput({ target }: Event): void {
    const { value } = target as HTMLInputElement;
    history.replaceState(null, "", href("tools", { find: value }));
    setAsked({ find: value, wanted: PORTION });
  }
  function draw(catalog: Found): Content {
    const { find, next, tools, classification = [] } = catalog;
    const placeholder = "Tool, role, path, table, host, address…";
    const search = input("find", query.find, { type: "search", placeholder, onInput });
    const status = find === asked.find ? tally(catalog) : "Searching…";
    return [
      notice(catalog),
      h(
        "section.card",
        { key: "tools" },
        tag("header", field("Find", search), h("span.faint", { role: "status" }, status)),
        toolTable(catalog),
        next !== undefined &&
          tag(
            "footer.actions",
            button("Show more", () => setAsked({ find: asked.find, wanted: tools.length + PORTION })),
          ),
      ),
      classification.length > 0 &&
        foldedJson("Classification: what a grant's ceiling is compared with", classification),
    ];
  }
  const summary =
    "Who may call each listed tool. Open a line for its rule, and a call that shows it. Blocks come on top.";
  return group(heading("Tools", summary), loaded(live, draw));
}

type Found = Catalog & { find: string };

/** Reads pages until it has the tools that are wanted, all from one revision. */
async function loadTools(asked: { find: string; wanted: number }, isCurrent: () => boolean): Promise<Found> {
  const { find, wanted } = asked;
  const found = await get<Catalog>("/v1/tools", { find });
  while (found.next !== undefined && found.tools.length < wanted && isCurrent()) {
    const page = await get<Catalog>("/v1/tools", { find, from: String(found.next) });
    if (page.revision !== found.revision) return loadTools(asked, isCurrent);
    found.tools.push(...page.tools);
    found.next = page.next;
  }
  return { ...found, find };
}

function tally({ tools, next, listed, revision, target }: Found): Content {
  return [
    `${next === undefined ? "" : "The first "}${count(tools.length)} of ${plural(listed, "tool")} in `,
    literal(revision),
    target && [", with the calls that reach ", literal(target)],
  ];
}

function notice({ revision, listed, hasOwnRego }: Catalog): Content {
  if (listed === 0) {
    const why = revision
      ? "The active bundle has no manifest, so its policy decides alone."
      : "No bundle is active.";
    return callout("warning", "No tools are listed.", why);
  }
  const text = "It can allow what no grant does, and deny what one allows. This page can't know which.";
  return hasOwnRego && callout("warning", "This bundle has Rego of its own.", text);
}

function toolTable(catalog: Found): Content {
  return table(catalog.tools, {
    name: "tools",
    keyOf: ({ position }) => JSON.stringify([catalog.revision, catalog.find, position]),
    columns: {
      Tool: ({ server, method, name }) => [
        tag("span.faint", inWords(server), " / "),
        inWords(name),
        method !== "tools/call" && tag("div.faint", method),
      ],
      Kind: ({ kind }) => kindTag(kind),
      Capability: ({ capability }) => inWords(capability),
      Owner: ({ owner }) => inWords(owner),
      "Who may call it": (tool) => use(WhoMayCall, { catalog, tool, find: catalog.find }),
    },
    whenEmpty: empty(
      "No tools to show",
      catalog.target
        ? "No grant covers a call that reaches it."
        : "Nothing in the active bundle's manifest matches.",
    ),
  });
}

/** A name that goes on in the next line after its punctuation, and not inside a word. */
function inWords(name: string): Content {
  return name.split(/(?<=[._/-])/).map((word) => [literal(word), tag("wbr")]);
}
