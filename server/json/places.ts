// Pointers in which the segment `*` is every element of a list. In an object, it is the member of that name.
import { valueAt } from "./pointer.js";
import { isJsonObject, type Json } from "./value.js";

export const EVERY = "*";

export interface JsonPlace {
  /** With an index in place of each `*` that was followed. */
  path: string[];
  /** Undefined if nothing is there. */
  value: Json | undefined;
  /** The walk stopped at `path`, because the pointer has a `*` where this value is no list. */
  notList?: true;
}

/**
 * A copy of `root` with what `change` returns at each place. Only what changes is copied. A missing or empty list
 * is one place with no value.
 */
export function mapPlaces(
  root: Json | undefined,
  pointer: readonly string[],
  change: (place: JsonPlace) => Json | undefined,
): Json | undefined {
  function visit(value: Json | undefined, path: string[]): Json | undefined {
    const key = pointer[path.length];
    if (key === undefined) return change({ path, value });
    if (key === EVERY && Array.isArray(value) && value.length > 0) {
      const items = value.map((item, index) => visit(item, [...path, String(index)])!);
      return items.some((item, index) => item !== value[index]) ? items : value;
    }
    const member = valueAt(value, [key]);
    const isMissing = value === undefined || value === null;
    if (key === EVERY && member === undefined && !isMissing && !Array.isArray(value))
      return change({ path, value, notList: true });
    const changed = visit(member, [...path, key]);
    if (changed === member) return value;
    if (Array.isArray(value) && member !== undefined) return value.with(Number(key), changed!);
    if (isMissing || isJsonObject(value)) return { ...value, [key]: changed! };
    throw new TypeError("only an object can take a new member");
  }
  return visit(root, []);
}

export function placesIn(root: Json | undefined, pointer: readonly string[]): JsonPlace[] {
  const places: JsonPlace[] = [];
  mapPlaces(root, pointer, (place) => {
    places.push(place);
    return place.value;
  });
  return places;
}

/** Whether one pointer leads to or through a place of the other. */
export function pointersMeet(first: readonly string[], second: readonly string[]): boolean {
  return first.every((key, depth) => key === EVERY || [key, EVERY, undefined].includes(second[depth]));
}
