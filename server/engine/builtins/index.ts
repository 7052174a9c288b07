import type { Clock } from "../../time/clock.js";
import type { Builtin } from "./operands.js";
import type { SuppliedName } from "./supplied.js";
import { strings } from "./text/strings.js";
import { nowNanos, time } from "./time/time.js";

/** The built-ins that OPA leaves to the host of a compiled policy. `now` is the decision's clock. */
export function hostBuiltins(now: Clock): Record<SuppliedName, Builtin> {
  return {
    ...strings,
    ...time,
    "time.now_ns": nowNanos(now),
  };
}
