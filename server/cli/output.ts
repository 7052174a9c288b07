// What commands print. Text from a model or a caller can't move the cursor or hide its own characters.
import { messageOf } from "../errors.js";

export interface Output {
  json?: boolean;
}

const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

function escaped(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One line in which every character can be seen. */
export function visible(text: string): string {
  return text.replace(UNSEEN, escaped);
}

/** Prints `value` as JSON when that was asked for, and else the lines that describe it. */
export function print({ json }: Output, value: unknown, describe: () => string | string[]): void {
  const lines = json ? JSON.stringify(value, null, 2).split("\n") : [describe()].flat();
  console.log(lines.map(visible).join("\n"));
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(`warning: ${visible(warning)}`);
}

export type Cell = string | number | boolean | null | undefined;

/** Aligned columns under their headings, or `whenEmpty`. */
export function table<Item>(
  items: readonly Item[],
  columns: Record<string, (item: Item) => Cell>,
  whenEmpty: string,
): string[] {
  if (items.length === 0) return [whenEmpty];
  const cells = Object.values(columns);
  const rows = [
    Object.keys(columns),
    ...items.map((item) => cells.map((cell) => visible(String(cell(item) ?? "-")))),
  ];
  const widths = cells.map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]!.length), 0),
  );
  return rows.map((row) =>
    row
      .map((text, column) => text.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
}

export function reportFailure(error: unknown): void {
  console.error(`octroi: ${messageOf(error).split("\n").map(visible).join("\n")}`);
  process.exitCode = 1;
}
