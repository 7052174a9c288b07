import type { SearchCommand } from "../../typescript/src/enforce/index.js";

export function valuesOf({ options }: SearchCommand, names: RegExp): string[] {
  return options.filter(({ name }) => names.test(name)).map(({ value = "" }) => value);
}

export function hasOption(command: SearchCommand, names: RegExp): boolean {
  return valuesOf(command, names).length > 0;
}
