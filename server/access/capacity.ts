import { OctroiError } from "../errors.js";

/** A limit on unfinished work, shared by all callers. */
export interface Capacity {
  /** Takes `amount` for the caller until `give` returns it, or throws `overloaded`. */
  take(callerId: string, amount: number): void;
  give(callerId: string, amount: number): void;
  used(): number;
}

/** A caller may hold at most as much as stays free, so one caller gets half and others always fit. */
export function sharedCapacity(total: number, what: string): Capacity {
  const held = new Map<string, number>();
  let used = 0;
  return {
    take(callerId, amount) {
      const wanted = (held.get(callerId) ?? 0) + amount;
      if (wanted > total - used - amount) {
        throw new OctroiError("overloaded", `too many ${what} are in progress: try again shortly`);
      }
      held.set(callerId, wanted);
      used += amount;
    },
    give(callerId, amount) {
      const left = (held.get(callerId) ?? 0) - amount;
      if (left > 0) held.set(callerId, left);
      else held.delete(callerId);
      used -= amount;
    },
    used: () => used,
  };
}
