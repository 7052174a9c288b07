import { get } from "../api.js";
import { type Content, fill, h, literal, separated } from "../dom.js";
import { count, plural } from "../format.js";
import { field, input } from "../parts/controls.js";
import { jsonView } from "../parts/json.js";
import { callout, empty, folded, heading } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { kindTag, toolName } from "../parts/marks.js";
import { table } from "../parts/table.js";
import type { Catalog, Grant, Tool, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";

const SHOWN = 200;
const GRANTS_SHOWN = 10;

export function mayListTools({ rights, tenant, server }: Viewer): boolean {
  return (rights.includes("publish") || rights.includes("read")) && (tenant ?? server) === undefined;
}

export function toolsPage({ query, signal }: Visit): Content {
  const rows = table<Tool>({
    name: "tools",
    keyOf: ({ server, method, name }) => JSON.stringify([server, method, name]),
    columns: {
      Tool: ({ server, method, name }) => [
        toolName(server, name),
        method !== "tools/call" && h("div.faint", {}, method),
      ],
      Kind: ({ kind }) => kindTag(kind),
      Capability: ({ capability }) => literal(capability),
      Owner: ({ owner }) => literal(owner),
      "Who may call it": ({ grants }) => grantList(grants),
    },
    whenEmpty: empty("No tools to show", "Nothing in the active bundle's manifest matches."),
  });
  const search = input("find", query.find, {
    type: "search",
    placeholder: "Tool, owner, capability or role",
  });
  const tally = h("span.faint", { role: "status" });
  const notice = h("div.slot");
  let catalog: Catalog;

  function show(loaded: Catalog): void {
    const { revision, tools } = (catalog = loaded);
    const found = tools.filter((tool) => matches(tool, search.value));
    rows.show(found.slice(0, SHOWN));
    fill(
      tally,
      `${count(Math.min(found.length, SHOWN))} of ${plural(tools.length, "tool")} in `,
      literal(revision),
    );
    const why = revision
      ? "The active bundle has no manifest, so its policy decides alone."
      : "No bundle is active.";
    fill(notice, tools.length === 0 && callout("warning", "No tools are listed.", why));
  }
  search.addEventListener("input", () => {
    history.replaceState(null, "", href("tools", { find: search.value }));
    show(catalog);
  });
  const list = h("section.card", {}, h("header", {}, field("Find", search), tally), rows.element);
  return [
    heading(
      "Tools",
      "What the manifest lists. Deny rules, blocks and a bundle's own Rego can still refuse a call.",
    ),
    live(signal, { load: () => get<Catalog>("/v1/tools"), show }, notice, list).element,
  ];
}

function matches({ grants, ...tool }: Tool, words: string): boolean {
  const text = [...Object.values(tool), ...grants.flatMap(({ id, roles }) => [id, ...roles])]
    .join(" ")
    .toLowerCase();
  return words
    .toLowerCase()
    .split(" ")
    .every((word) => text.includes(word));
}

function grantList(grants: Grant[]): Content {
  if (grants.length === 0) return h("span.faint", {}, "Nobody: no grant has its capability");
  const rest = grants.slice(GRANTS_SHOWN);
  const more = rest.length > 0 && folded(plural(rest.length, "more grant"), () => rest.map(grantLine));
  return [grants.slice(0, GRANTS_SHOWN).map(grantLine), more];
}

function grantLine(grant: Grant): HTMLElement {
  const { id, roles, capabilities, description, ...limits } = grant;
  const tags = Object.keys(limits).map((name) => [" ", h("span.tag", {}, name)]);
  return folded([separated(roles.map(literal)), h("span.faint", {}, " by ", literal(id)), tags], () =>
    jsonView(grant),
  );
}
