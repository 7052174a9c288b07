// Every type of target. To add one, list its module here and give the pack a Rego file for it.
import type { z } from "zod";
import { command } from "./command/command.js";
import { email } from "./email.js";
import { file } from "./file/file.js";
import { sql } from "./sql/sql.js";
import { type AddedKeys, SHARED_FACTS, type TargetType } from "./target.js";
import { tenant } from "./tenant.js";
import { url } from "./url.js";

const DECLARED = { file, url, sql, email, command, tenant };

export type TargetTypeName = keyof typeof DECLARED;
export type AnyTargetType = TargetType<z.ZodRawShape, z.ZodRawShape, AddedKeys>;

export const TARGET_TYPES: ReadonlyMap<string, AnyTargetType> = new Map(Object.entries(DECLARED));

/** The name of each fact that some target can have. */
export const FACT_NAMES = [
  ...SHARED_FACTS,
  ...[...TARGET_TYPES.values()].flatMap(({ facts }) => Object.keys(facts)),
];

type KeysIn<Section extends keyof AddedKeys> = {
  [Name in TargetTypeName]: (
    keys: (typeof DECLARED)[Name]["keys"] extends Record<Section, infer Keys> ? Keys : unknown,
  ) => void;
}[TargetTypeName] extends (keys: infer All) => void
  ? All
  : never;

/** The keys that all types together add to one section of the settings. */
export function addedKeys<Section extends keyof AddedKeys>(section: Section): KeysIn<Section> & {} {
  return Object.assign(
    {},
    ...[...TARGET_TYPES.values()].map(({ keys }) => keys[section]),
  ) as KeysIn<Section> & {};
}

/** Each of those keys, with the name of the type that adds it. */
export function keysIn(section: keyof AddedKeys): [key: string, type: string][] {
  return [...TARGET_TYPES].flatMap(([type, { keys }]) =>
    Object.keys(keys[section] ?? {}).map((key): [string, string] => [key, type]),
  );
}

/** Whether an argument of the type `declared` can give a target of the type `wanted`. */
export function canName(declared: string, wanted: string): boolean {
  return declared === wanted || Boolean(TARGET_TYPES.get(declared)!.alsoNames?.includes(wanted));
}

export function adviceFor(type: string): AnyTargetType["advice"] {
  return TARGET_TYPES.get(type)?.advice;
}
