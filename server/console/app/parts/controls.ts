import type { Query } from "../api.js";
import { type Content, h, tag } from "../dom.js";
import { href } from "../visit.js";

export type Tone = "plain" | "primary" | "danger";

type Props = Record<string, unknown>;

export function button(label: Content, onClick: () => void, tone: Tone = "plain"): Content {
  return h(`button.${tone}`, { type: "button", onClick }, label);
}

export function field(label: string, control: Content, hint?: string): Content {
  return tag("label.field", tag("span", label), control, hint && tag("small.faint", hint));
}

/** Controls keep their own values, so that a redraw never changes what a person is typing. */
export function input(name: string, defaultValue = "", more: Props = {}): Content {
  return h("input", {
    name,
    defaultValue,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    ...more,
  });
}

/** `options` are labels by value. A `chosen` value that is not among them, as from a link, is added. */
export function select(
  name: string,
  options: Record<string, string>,
  chosen = "",
  more: Props = {},
): Content {
  const all = chosen === "" || Object.hasOwn(options, chosen) ? options : { ...options, [chosen]: chosen };
  return h(
    "select",
    { name, ...more },
    Object.entries(all).map(([value, label]) =>
      h("option", { value, defaultSelected: value === chosen }, label),
    ),
  );
}

export type Values = Record<string, string>;

export function valuesOf({ target }: Event): Values {
  return Object.fromEntries(new FormData((target as Element).closest("form")!)) as Values;
}

export function form(className: string, submit: (values: Values) => void, ...content: Content[]): Content {
  function onSubmit(event: Event): void {
    event.preventDefault();
    submit(valuesOf(event));
  }
  return h(`form.${className}`, { onSubmit }, ...content);
}

/** Links to the same page, of which one is current. `choices` are labels by the value of the parameter `name`. */
export function switcher(page: string, name: string, choices: Query, current: string): Content {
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
  return (cursor ?? next) && tag("footer.actions", links);
}
