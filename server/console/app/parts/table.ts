import { type Content, h } from "../dom.js";
import { keyed, type View } from "./keyed.js";

export interface Table<Row> {
  /** Its name for a screen reader, and its class. */
  name: string;
  keyOf: (row: Row) => string;
  /** Cells by heading. */
  columns: Record<string, (row: Row) => Content>;
  whenEmpty: HTMLElement;
}

/** A click anywhere in a row follows its link of the class `opens`, if it has one. */
export function table<Row>({ name, keyOf, columns, whenEmpty }: Table<Row>): View<readonly Row[]> {
  const body = keyed(h("tbody", { click: openRow }), keyOf, (row: Row) => {
    const cells = Object.entries(columns).map(([label, cell]) => h("td", { "data-label": label }, cell(row)));
    return h("tr", {}, cells);
  });
  const headings = Object.keys(columns).map((label) => h("th", { scope: "col" }, label));
  const grid = h(
    `table.${name}`,
    { "aria-label": name },
    h("thead", {}, h("tr", {}, headings)),
    body.element,
  );
  return {
    element: h("div.rows", {}, grid, whenEmpty),
    show(rows) {
      body.show(rows);
      whenEmpty.hidden = body.element.hasChildNodes();
      grid.hidden = !whenEmpty.hidden;
    },
  };
}

function openRow({ target }: Event): void {
  const clicked = target as Element;
  if (clicked.closest("a, button") || getSelection()?.type === "Range") return;
  clicked.closest("tr")?.querySelector<HTMLElement>("a.opens")?.click();
}

/** A cell of one line, and a fainter one beneath it. Each is cut at the column's edge. */
export function lines(first: Content, second?: Content): Content {
  return [h("div.clipped", {}, first), second && h("div.clipped.faint", {}, second)];
}
