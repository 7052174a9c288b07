// Which settings are newer than version 1, the first release's. Its pack ignores them, and its service refuses them.
import { EVERY } from "../json/places.js";
import { parsePointer } from "../json/pointer.js";
import { isJsonObject, type Json } from "../json/value.js";
import { PLACEHOLDER } from "../targets/placeholders.js";
import type { DocumentPlace } from "./problem.js";

/** What this service reads. The pack's own data.yaml states the same number. */
export const SETTINGS_VERSION = 2;

/** A test of a value, the shapes of a map's keys by name, or one shape for all keys. A list has its items' shape. */
type Shape = Test | { [key: string]: Shape } | [keys: Test, values: Shape];
type Test = (value: Json) => boolean;

const any: Test = () => true;
const keys = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, any]));
const noStar: Test = (pointer) => !parsePointer(pointer as string).includes(EVERY);
const noPlaceholder: Test = (value) => typeof value !== "string" || value.search(PLACEHOLDER) < 0;
const folder: Test = (path) => !/[*{}]/.test((path as string).replaceAll("{tenant}", ""));

const ENTRIES: Shape = [
  any,
  {
    ...keys("description capability kind owner schema pin dedupe labels"),
    result: keys("max_bytes fields"),
    secret_arguments: noStar,
    targets: {
      ...keys("optional recursive"),
      type: (type) => ["file", "url", "sql", "tenant"].includes(type as string),
      from: noStar,
    },
  },
];

const WHEN: Shape = [
  noStar,
  { ...keys("min max ignore_case"), in: noPlaceholder, not_in: noPlaceholder, glob: noPlaceholder },
];

/** It never changes, so whatever is added to the settings counts as new. */
const VERSION_1: Shape = {
  servers: [
    any,
    {
      ...keys("description owner root default_schema mode enforce_for"),
      tools: ENTRIES,
      resources: ENTRIES,
      prompts: ENTRIES,
    },
  ],
  grants: {
    ...keys("id description roles capabilities hosts tables functions max_sensitivity unless_labels"),
    when: WHEN,
    paths: folder,
    hours: keys("zone days from to"),
    approval: keys("roles expires"),
    budget: keys("calls sum max per"),
  },
  denies: { ...keys("id description roles subjects servers capabilities kinds except_roles"), when: WHEN },
  classification: {
    ...keys("description tables sensitivity"),
    paths: (path) => folder(path) && !/[^/]\{tenant\}|\{tenant\}[^/]/.test(path as string),
  },
  label_window: any,
  screen: { patterns: keys("name pattern"), canaries: any },
};

/** Where settings that have passed their checks use something new. */
export function newSettings(written: Json): DocumentPlace[] {
  return outside(VERSION_1, written, []);
}

function outside(shape: Shape | undefined, value: Json, place: DocumentPlace): DocumentPlace[] {
  if (shape === undefined) return [place];
  if (Array.isArray(value)) return value.flatMap((item, index) => outside(shape, item, [...place, index]));
  if (typeof shape === "function") return shape(value) ? [] : [place];
  // Where version 1 has a map, it takes nothing else but null.
  if (!isJsonObject(value)) return value === null ? [] : [place];
  const shapeOf = (key: string) =>
    Array.isArray(shape) ? (shape[0](key) ? shape[1] : undefined) : shape[key];
  return Object.entries(value).flatMap(([key, member]) => outside(shapeOf(key), member, [...place, key]));
}
