/** What either dialect finds in a statement. */
export type SqlFacts = {
  /** `other` is anything but a query or a change of rows: DDL, COPY, SET, COMMIT and so on. */
  access: "read" | "write" | "other";
  tables: string[];
  written: string[];
  functions: string[];
  unlisted_functions: string[];
};
