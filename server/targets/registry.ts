// Every type of target. To add one, list its module here and give the pack a Rego file for it.
import type { z } from "zod";
import { command } from "./command/command.js";
import { email } from "./email.js";
import { file } from "./file/file.js";
import { sql } from "./sql/sql.js";
import type { AddedKeys } from "./target.js";
import { tenant } from "./tenant.js";
import { url } from "./url.js";

export const TARGET_TYPES = { file, url, sql, email, command, tenant };

type Types = typeof TARGET_TYPES;
export type TargetTypeName = keyof Types;

type KeysIn<Section extends keyof AddedKeys> = {
  [Name in TargetTypeName]: (
    keys: Types[Name]["keys"] extends Record<Section, infer Keys> ? Keys : unknown,
  ) => void;
}[TargetTypeName] extends (keys: infer All) => void
  ? All
  : never;

/** The keys that all types together add to one section of the settings. */
export function addedKeys<Section extends keyof AddedKeys>(section: Section): KeysIn<Section> & {} {
  const shapes = Object.values(TARGET_TYPES).map(
    ({ keys }): z.ZodRawShape => (keys as AddedKeys)[section] ?? {},
  );
  return Object.assign({}, ...shapes) as KeysIn<Section> & {};
}
