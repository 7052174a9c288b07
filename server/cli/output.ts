// What commands print. Text from a model or a caller can't move the cursor or hide its own characters.
import { messageOf, OctroiError } from "../errors.js";
import { visible } from "../json/visible.js";

export interface Output {
  json?: boolean;
}

/** Prints `value` as JSON when that was asked for, and else the lines that describe it. */
export function print({ json }: Output, value: unknown, describe: () => string | string[]): void {
  const lines = json ? JSON.stringify(value, null, 2).split("\n") : [describe()].flat();
  console.log(lines.map(visible).join("\n"));
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(`warning: ${visible(warning)}`);
}

/** What `--strict` does. */
export function refuseWarnings(warnings: string[]): void {
  if (warnings.length === 0) return;
  printWarnings(warnings);
  const message =
    "--strict allows no warning: mend each, or accept it on its line with `# octroi-accept CODE: REASON`";
  throw new OctroiError("warnings", message);
}

export type Cell = string | number | boolean | null | undefined;

/** Aligned columns under their headings, or `whenEmpty`. */
export function table<Item>(
  items: readonly Item[],
  whenEmpty: string,
  columns: Record<string, (item: Item) => Cell>,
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

export function answerWord({ allow, confirm }: { allow: boolean; confirm?: boolean }): string {
  return allow ? "allow" : confirm ? "confirm" : "deny";
}
