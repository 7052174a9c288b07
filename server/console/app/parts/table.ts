import { type Content, h, tag } from "../dom.js";

export interface Table<Row> {
  /** Its name for a screen reader, and its class. */
  name: string;
  keyOf: (row: Row) => string;
  /** Cells by heading. */
  columns: Record<string, (row: Row) => Content>;
  whenEmpty: Content;
}

/** A click anywhere in a row follows its link of the class `opens`, if it has one. */
export function table<Row>(rows: readonly Row[], { name, keyOf, columns, whenEmpty }: Table<Row>): Content {
  const cells = Object.entries(columns);
  const headings = cells.map(([label]) => h("th", { scope: "col" }, label));
  const body = rows.map((row) =>
    h(
      "tr",
      { key: keyOf(row) },
      cells.map(([label, cell]) => h("td", { "data-label": label }, cell(row))),
    ),
  );
  const grid = h(
    `table.${name}`,
    { "aria-label": name },
    tag("thead", tag("tr", headings)),
    h("tbody", { onClick: openRow }, body),
  );
  return tag("div.rows", rows.length > 0 ? grid : whenEmpty);
}

function openRow({ target }: Event): void {
  const clicked = target as Element;
  if (clicked.closest("a, button") || getSelection()?.type === "Range") return;
  clicked.closest("tr")?.querySelector<HTMLElement>("a.opens")?.click();
}

/** A cell of one line, and a fainter one beneath it. Each is cut at the column's edge. */
export function lines(first: Content, second?: Content): Content {
  return [tag("div.clipped", first), second && tag("div.clipped.faint", second)];
}
