// Finds the classified columns that a statement could read, test or set. Only the database knows which table has a
// name, so a name counts for every table that is in scope where it stands.
import type { Sensitivity } from "../../call.js";
import { fold } from "../file/segments.js";

/** The planner's statistics hold values of every table's columns. */
const STATISTICS = /^(?:pg_catalog\.pg_stat(?:s|istic)|(?:mysql|information_schema)\.column_stat)/;

/** In a wide table, MariaDB also finds a column under other accents, or s for ß. The cut bounds the cost of folding. */
const keyOf = (name: string) => fold(name.slice(0, 256)).replace(/\p{M}|(?<=s)s| +$/gu, "");

export class ColumnFinder {
  readonly found = new Map<string, Sensitivity>();
  /** For each name, how many scopes had opened when it was last used. */
  readonly #lastUses = new Map<string, number>();
  #opened = 0;
  /** `qualifiers` has the classified columns of this scope's tables, and what each may be qualified with. */
  #scope = { qualifiers: new Map<string, Set<string>>(), usesAll: false };

  constructor(private readonly classified: ReadonlyMap<string, Sensitivity> = new Map()) {}

  /** Reads one query. Its tables are in scope for the names in it and in its subqueries. */
  inScope(read: () => void): void {
    const [outer, number] = [this.#scope, ++this.#opened];
    this.#scope = { qualifiers: new Map(), usesAll: false };
    read();
    for (const [column, qualifiers] of this.#scope.qualifiers) {
      // MySQL's _rowid is another name for a table's key, whichever column that is.
      const names = [keyOf(column.split(".")[2]!), "_rowid", "*"];
      const spellings = names.flatMap((name) => [name, ...[...qualifiers].map((it) => `${it}.${name}`)]);
      if (this.#scope.usesAll || spellings.some((it) => (this.#lastUses.get(it) ?? 0) >= number))
        this.found.set(column, this.classified.get(column)!);
    }
    this.#scope = outer;
  }

  /** Brings a table into scope, under these names. */
  addTable(table: string, ...names: string[]): void {
    const prefix = `${fold(table)}.`;
    for (const [column, level] of this.classified) {
      if (STATISTICS.test(prefix)) this.found.set(column, level);
      if (!column.startsWith(prefix)) continue;
      const known = this.#scope.qualifiers.get(column) ?? new Set();
      for (const name of names) this.#scope.qualifiers.set(column, known.add(keyOf(name)));
    }
  }

  /** Gives one more name to each table that is in this scope so far. */
  addAlias(alias: string): void {
    for (const names of this.#scope.qualifiers.values()) names.add(keyOf(alias));
  }

  /** Notes a name such as `email`, `shop.users.email` or `u.*`. A bare `*` means the tables of this scope alone. */
  use(...parts: string[]): void {
    if (this.classified.size === 0) return;
    if (parts.join(".") === "*") this.#scope.usesAll = true;
    else this.#lastUses.set(parts.slice(-2).map(keyOf).join("."), this.#opened);
  }
}
