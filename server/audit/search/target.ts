// The filter on what a call acts on.
import { z } from "zod";
import type { Queryable } from "../../store/database.js";
import { targetName } from "../index/targets.js";
import { dayOfId, readWindows, windowsOfDays } from "../windows.js";

export const targetSchema = z
  .string()
  .max(4096)
  .refine((text) => !text.includes("://"), "expected a host such as example.com, not a URL")
  .refine((text) => !/^(?:~|\.\.?)(?:\/|$)/.test(text), "expected an absolute path")
  .transform(targetName);

/** Those of the decisions whose payloads hold the target's last word, which spares loading the others. */
export async function mentioning(db: Queryable, ids: string[], target: string): Promise<string[]> {
  const word = target.split("/").at(-1)!;
  if (!/^[\w.@-]+$/.test(word)) return ids;
  const rows = await readWindows(windowsOfDays(ids.map(dayOfId)), (window) =>
    db.query<{ id: string }>(
      `SELECT wanted AS id FROM unnest($1::uuid[]) wanted WHERE strpos(lower(
         (SELECT content FROM octroi.payloads WHERE id = wanted AND ${window}) COLLATE "C"), $2) > 0`,
      [ids, word.toLowerCase()],
    ),
  );
  const found = new Set(rows.map(({ id }) => id));
  return ids.filter((id) => found.has(id));
}
