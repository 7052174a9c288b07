import { OctroiError } from "../errors.js";

/** A limit on unfinished work, shared by all callers. */
export interface Capacity {
  /** Takes `amount` for the caller until `give` returns it, or throws `overloaded`. */
  take(callerId: string, amount: number): void;
  give(callerId: string, amount: number): void;
  used(): number;
  /** One request's part of the caller's share, which starts at nothing. */
  hold(callerId: string): Hold;
}

export interface Hold {
  amount: number;
  /** Adds to it, or throws `overloaded`. */
  take(amount: number): void;
  /** Never refuses. A caller that this puts past its share gets nothing more until it is back within it. */
  set(amount: number): void;
}

/** A caller may hold at most as much as stays free, so one caller gets half and others always fit. */
export function sharedCapacity(total: number, what: string): Capacity {
  const held = new Map<string, number>();
  let used = 0;

  function add(callerId: string, amount: number): void {
    const sum = (held.get(callerId) ?? 0) + amount;
    if (sum > 0) held.set(callerId, sum);
    else held.delete(callerId);
    used += amount;
  }

  function take(callerId: string, amount: number): void {
    if ((held.get(callerId) ?? 0) + amount > total - used - amount)
      throw new OctroiError("overloaded", `too many ${what} are in progress: try again shortly`);
    add(callerId, amount);
  }

  return {
    take,
    give: (callerId, amount) => add(callerId, -amount),
    used: () => used,
    hold: (callerId) => ({
      amount: 0,
      take(amount) {
        take(callerId, amount);
        this.amount += amount;
      },
      set(amount) {
        if (amount !== this.amount) add(callerId, amount - this.amount);
        this.amount = amount;
      },
    }),
  };
}
