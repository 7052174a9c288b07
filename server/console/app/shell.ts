// The frame around the pages, and which of them a viewer is shown. The service checks every call again.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type Content, focusHeading, h, literal, tag, use } from "./dom.js";
import { ApprovalsPage } from "./pages/approvals.js";
import { BlocksPage } from "./pages/blocks.js";
import { DecisionPage } from "./pages/decision.js";
import { DecisionsPage } from "./pages/decisions.js";
import { OverviewPage } from "./pages/overview.js";
import { PoliciesPage } from "./pages/policies.js";
import { SessionPage } from "./pages/session.js";
import { mayListTools, ToolsPage } from "./pages/tools.js";
import { TryPage } from "./pages/try.js";
import { Dialogs } from "./parts/confirm.js";
import { button } from "./parts/controls.js";
import { facts, heading } from "./parts/layout.js";
import type { Right, Viewer } from "./shapes.js";
import { brand } from "./sign-in.js";
import { themePicker } from "./theme.js";
import { currentAddress, href, type Visit } from "./visit.js";

interface Page {
  name: string;
  title: string;
  opensTo: (viewer: Viewer) => boolean;
  draw: (visit: Visit) => VNode;
  /** The menu item to highlight. */
  under?: string;
}

function anyOf(...rights: Right[]): Page["opensTo"] {
  return (viewer) => rights.some((right) => viewer.rights.includes(right));
}

const PAGES: Page[] = [
  { name: "overview", title: "Overview", opensTo: anyOf("read"), draw: OverviewPage },
  {
    name: "decisions",
    title: "Decisions",
    opensTo: anyOf("read"),
    draw: (visit) => use(visit.id ? DecisionPage : DecisionsPage, visit),
  },
  { name: "session", title: "Session", opensTo: anyOf("read"), draw: SessionPage, under: "decisions" },
  { name: "approvals", title: "Approvals", opensTo: anyOf("review"), draw: ApprovalsPage },
  { name: "blocks", title: "Blocks", opensTo: anyOf("respond"), draw: BlocksPage },
  { name: "policies", title: "Policies", opensTo: anyOf("publish", "audit"), draw: PoliciesPage },
  { name: "tools", title: "Tools", opensTo: mayListTools, draw: ToolsPage },
  { name: "try", title: "Try a call", opensTo: anyOf("publish", "read"), draw: TryPage },
];

export function Shell({ viewer, signOut }: { viewer: Viewer; signOut: () => void }): VNode {
  const [{ hash, focused }, setPlace] = useState({ hash: location.hash, focused: "" });
  const { page: name, ...address } = currentAddress(hash);
  const menu = PAGES.filter((each) => !each.under && each.opensTo(viewer));
  const page = name === "" ? menu[0] : PAGES.find((each) => each.name === name);

  useEffect(() => {
    const navigate = (): void => setPlace({ hash: location.hash, focused: document.activeElement?.id ?? "" });
    addEventListener("hashchange", navigate);
    navigate();
    return () => removeEventListener("hashchange", navigate);
  }, []);
  useLayoutEffect(() => {
    document.title = page ? `${page.title} · Octroi` : "Octroi";
    // A control that changed the address, such as a filter, keeps the focus.
    const control = focused && document.getElementById(focused);
    if (control) return control.focus();
    scrollTo(0, 0);
    focusHeading();
  }, [hash]);

  const links = menu.map((each) => {
    const isCurrent = each.name === (page?.under ?? page?.name);
    return h("a", { href: href(each.name), "aria-current": isCurrent ? "page" : undefined }, each.title);
  });
  const skip = h("button.skip", { onClick: focusHeading }, "Skip to content");
  const content = page?.opensTo(viewer) ? use(page.draw, { viewer, ...address }) : closed(viewer, menu, page);
  return tag(
    "div.shell",
    tag("header.rail", skip, brand(), h("nav", { "aria-label": "Pages" }, links), account(viewer, signOut)),
    h("main", { key: hash }, content, use(Dialogs, {})),
  );
}

function account(
  { id, name, roles, tenant, server, subject, signedIn }: Viewer,
  signOut: () => void,
): Content {
  return tag(
    "div.account",
    facts({
      Token: !signedIn && literal(name ?? id),
      Role: roles.join(", "),
      Person: (signedIn ?? subject) && literal(subject?.id ?? name),
      Tenant: tenant && literal(tenant),
      Server: server && literal(server),
    }),
    tag("div.actions", themePicker(), button("Sign out", signOut)),
  );
}

function closed({ roles }: Viewer, menu: Page[], page: Page | undefined): Content {
  if (menu.length === 0)
    return heading("Nothing to show", `The role ${roles[0]} is for programs. Sign in with another.`);
  if (!page) return heading("No such page", "Check the link, or choose a page from the menu.");
  return heading("Not open to you", `As ${roles.join(" and ")}, you may not see ${page.title}.`);
}
