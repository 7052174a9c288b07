// A page's address follows the `#`, so that the names in a link reach no proxy's log.
import { type Query, withQuery } from "./api.js";
import type { Viewer } from "./shapes.js";

export interface Visit {
  viewer: Viewer;
  /** What follows the page's name, as in `#/decisions/ID`. */
  id: string;
  query: Record<string, string>;
}

export function href(page: string, query?: Query): string {
  return withQuery(`#/${page}`, query);
}

export function currentAddress(hash: string): Pick<Visit, "id" | "query"> & { page: string } {
  const [, page = "", id = "", query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { page, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** The record indexes a long or unprintable name by its digest, which no search can spell. */
export function isSearchable(name: string | null | undefined): name is string {
  return name != null && name.length <= 1000 && name.isWellFormed() && !name.includes("\ufffd");
}
