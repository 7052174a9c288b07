import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get } from "../api.js";
import { type Content, group, h, literal, tag } from "../dom.js";
import { count, plural } from "../format.js";
import { button, field, input } from "../parts/controls.js";
import { foldedJson } from "../parts/json.js";
import { callout, empty, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { kindTag, toolName } from "../parts/marks.js";
import { table } from "../parts/table.js";
import type { Catalog, Tool, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";
import { whoMayCall } from "./tool-access.js";

const PORTION = 200;

export function mayListTools({ rights, tenant, server }: Viewer): boolean {
  return rights.includes("publish") || (rights.includes("read") && (tenant ?? server) === undefined);
}

export function ToolsPage({ query }: Visit): VNode {
  const live = useLive(() => get<Catalog>("/v1/tools"), 5000);
  const [words, setWords] = useState(query.find ?? "");
  const [shown, setShown] = useState(PORTION);

  function onInput({ target }: Event): void {
    const { value } = target as HTMLInputElement;
    history.replaceState(null, "", href("tools", { find: value }));
    setWords(value);
  }
  function draw(catalog: Catalog): Content {
    const { revision, tools, classification } = catalog;
    const found = tools.filter((tool) => matches(tool, words));
    const search = input("find", query.find, {
      type: "search",
      placeholder: "Tool, role, path, table…",
      onInput,
    });
    const tally = `${count(Math.min(found.length, shown))} of ${plural(found.length, words ? "matching tool" : "tool")} in `;
    return [
      notice(catalog),
      h(
        "section.card",
        { key: "tools" },
        tag("header", field("Find", search), h("span.faint", { role: "status" }, tally, literal(revision))),
        toolTable(catalog, found.slice(0, shown)),
        found.length > shown &&
          tag(
            "footer.actions",
            button("Show more", () => setShown(shown + PORTION)),
          ),
      ),
      classification.length > 0 &&
        foldedJson("Classification: what a grant's ceiling is compared with", classification),
    ];
  }
  const summary =
    "What the manifest lists, and the rules for each. Blocks come on top. For one call's answer, use Try a call.";
  return group(heading("Tools", summary), loaded(live, draw));
}

function notice({ revision, tools, hasOwnRego }: Catalog): Content {
  if (tools.length === 0) {
    const why = revision
      ? "The active bundle has no manifest, so its policy decides alone."
      : "No bundle is active.";
    return callout("warning", "No tools are listed.", why);
  }
  const text = "It can allow what no grant does, and deny what one allows. This page can't know which.";
  return hasOwnRego && callout("warning", "This bundle has Rego of its own.", text);
}

function toolTable(catalog: Catalog, tools: Tool[]): Content {
  return table(tools, {
    name: "tools",
    keyOf: ({ server, method, name }) => JSON.stringify([catalog.revision, server, method, name]),
    columns: {
      Tool: ({ server, method, name }) => [
        toolName(server, name),
        method !== "tools/call" && tag("div.faint", method),
      ],
      Kind: ({ kind }) => kindTag(kind),
      Capability: ({ capability }) => literal(capability),
      Owner: ({ owner }) => literal(owner),
      "Who may call it": (tool) => whoMayCall(catalog, tool),
    },
    whenEmpty: empty("No tools to show", "Nothing in the active bundle's manifest matches."),
  });
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function matches({ idleKeys, neededKeys, grants, ...tool }: Tool, words: string): boolean {
  if (words === "") return true;
  const limits = grants
    .flatMap(Object.entries)
    .filter(([key]) => key !== "capabilities" && !idleKeys.includes(key));
  const texts = textsIn([tool, limits.map(([, value]: [string, unknown]) => value)]).map((text) =>
    text.toLowerCase(),
  );
  // A path is also found by a folder above it.
  const isFound = (word: string): boolean =>
    texts.some(
      (text) =>
        text.includes(word) || (text.startsWith("/") && word.startsWith(`${text.replace(/\/$/, "")}/`)),
    );
  return words.toLowerCase().split(" ").every(isFound);
}
