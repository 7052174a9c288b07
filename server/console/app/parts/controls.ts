import type { Query } from "../api.js";
import { type Content, h } from "../dom.js";
import { href } from "../visit.js";

export type Tone = "plain" | "primary" | "danger";

export function button(label: Content, click: () => void, tone: Tone = "plain"): HTMLButtonElement {
  return h(`button.${tone}`, { type: "button", click }, label);
}

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small.faint", {}, hint));
}

export function input(
  name: string,
  value = "",
  more: Record<string, string | boolean> = {},
): HTMLInputElement {
  return h("input", {
    name,
    value,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...more,
  });
}

/** `options` are labels by value. A `chosen` value that is not among them, as from a link, is added. */
export function select(name: string, options: Record<string, string>, chosen = ""): HTMLSelectElement {
  const all = chosen === "" || Object.hasOwn(options, chosen) ? options : { ...options, [chosen]: chosen };
  return h(
    "select",
    { name },
    Object.entries(all).map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export function form(
  className: string,
  submit: (values: Record<string, string>) => void,
  ...content: Content[]
): HTMLFormElement {
  const element = h(`form.${className}`, {}, content);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(element)) as Record<string, string>);
  });
  return element;
}

/** Links to the same page, of which one is current. `choices` are labels by the value of the parameter `name`. */
export function switcher(page: string, name: string, choices: Query, current: string): HTMLElement {
  const links = Object.entries(choices).map(([value, label]) => {
    const state = String(value === current);
    return h(
      "a",
      { id: `${name}-${value}`, href: href(page, { [name]: value }), "aria-current": state },
      label,
    );
  });
  return h("div.switcher", { role: "group", "aria-label": name }, links);
}

/** Links to a list's first page, if this is a later one, and to its next. */
export function pageLinks(
  page: string,
  query: Query,
  cursor: string | undefined,
  next: string | undefined,
  [first, onward] = ["Newest", "Older"],
): Content {
  const links = [
    cursor && h("a.button", { href: href(page, query) }, first),
    next && h("a.button", { href: href(page, { ...query, cursor: next }) }, onward),
  ];
  return (cursor ?? next) && h("footer.actions", {}, links);
}
