// Secrets that are known by the name of their column in a table.
import { type ColumnRule, tableFinder } from "../tables.js";
import { kindOf, SECRET_HINT, secretName } from "./names.js";
import { secretIn } from "./values.js";

const secretColumn: ColumnRule = (header) => {
  // A heading in capitals is no environment variable.
  const name = secretName(header, !header.includes("_"));
  if (!name) return undefined;
  return (cell) => {
    const found = /[\p{L}\d]/u.test(cell) && !/^(?:\\N|[tf]|n\/a|NaN)$/i.test(cell) && secretIn(name, cell);
    return found ? { start: found[0], end: found[1], kind: kindOf(name) } : undefined;
  };
};

export const findSecretColumns = tableFinder(SECRET_HINT.source, secretColumn);
