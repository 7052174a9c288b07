// The frame around the pages, and which of them a token is shown. The service checks every call again.
import { type Content, fill, focusHeading, h, literal } from "./dom.js";
import { approvalsPage } from "./pages/approvals.js";
import { blocksPage } from "./pages/blocks.js";
import { decisionPage } from "./pages/decision.js";
import { decisionsPage } from "./pages/decisions.js";
import { overviewPage } from "./pages/overview.js";
import { policiesPage } from "./pages/policies.js";
import { sessionPage } from "./pages/session.js";
import { mayListTools, toolsPage } from "./pages/tools.js";
import { tryPage } from "./pages/try.js";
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
  draw: (visit: Visit) => Content;
  /** The menu item to highlight. */
  under?: string;
}

function anyOf(...rights: Right[]): Page["opensTo"] {
  return (viewer) => rights.some((right) => viewer.rights.includes(right));
}

const PAGES: Page[] = [
  { name: "overview", title: "Overview", opensTo: anyOf("read"), draw: overviewPage },
  {
    name: "decisions",
    title: "Decisions",
    opensTo: anyOf("read"),
    draw: (visit) => (visit.id ? decisionPage(visit) : decisionsPage(visit)),
  },
  { name: "session", title: "Session", opensTo: anyOf("read"), draw: sessionPage, under: "decisions" },
  { name: "approvals", title: "Approvals", opensTo: anyOf("review"), draw: approvalsPage },
  { name: "blocks", title: "Blocks", opensTo: anyOf("respond"), draw: blocksPage },
  { name: "policies", title: "Policies", opensTo: anyOf("publish", "audit"), draw: policiesPage },
  { name: "tools", title: "Tools", opensTo: mayListTools, draw: toolsPage },
  { name: "try", title: "Try a call", opensTo: anyOf("publish", "read"), draw: tryPage },
];

export function openShell(app: HTMLElement, viewer: Viewer, session: AbortSignal, signOut: () => void): void {
  const menu = PAGES.filter((page) => !page.under && page.opensTo(viewer));
  const links = new Map(menu.map(({ name, title }) => [name, h("a", { href: href(name) }, title)]));
  const main = h("main");
  let visit = new AbortController();

  function navigate(): void {
    visit.abort();
    visit = new AbortController();
    const { page: name, ...address } = currentAddress();
    const page = name === "" ? menu[0] : PAGES.find((each) => each.name === name);
    for (const [each, link] of links) link.ariaCurrent = each === (page?.under ?? page?.name) ? "page" : null;
    document.title = page ? `${page.title} · Octroi` : "Octroi";
    const focused = document.activeElement?.id;
    const signal = AbortSignal.any([session, visit.signal]);
    fill(
      main,
      page?.opensTo(viewer) ? page.draw({ viewer, ...address, signal }) : closed(viewer, menu, page),
    );
    // A control that changed the address, such as a filter, keeps the focus.
    const control = focused ? document.getElementById(focused) : null;
    if (control) return control.focus();
    scrollTo(0, 0);
    focusHeading();
  }

  const skip = h("button.skip", { click: focusHeading }, "Skip to content");
  const nav = h("nav", { "aria-label": "Pages" }, [...links.values()]);
  fill(app, h("div.shell", {}, h("header.rail", {}, skip, brand(), nav, account(viewer, signOut)), main));
  addEventListener("hashchange", navigate, { signal: session });
  navigate();
}

function account(
  { id, name, roles, tenant, server, subject, signedIn }: Viewer,
  signOut: () => void,
): HTMLElement {
  return h(
    "div.account",
    {},
    facts({
      Token: !signedIn && literal(name ?? id),
      Role: roles.join(", "),
      Person: (signedIn ?? subject) && literal(subject?.id ?? name),
      Tenant: tenant && literal(tenant),
      Server: server && literal(server),
    }),
    h("div.actions", {}, themePicker(), button("Sign out", signOut)),
  );
}

function closed({ role }: Viewer, menu: Page[], page: Page | undefined): Content {
  if (menu.length === 0)
    return heading("Nothing to show", `A token with the role ${role} is for programs. Sign in with another.`);
  if (!page) return heading("No such page", "Check the link, or choose a page from the menu.");
  return heading("Not open to this token", `This ${role} token may not see ${page.title}.`);
}
