import type { RawJson } from "../../clients/common/raw-json.js";
import type { Json } from "./value.js";

export { RawJson, stringify } from "../../clients/common/raw-json.js";

/** A value's type after it has been sent as JSON and parsed again. */
export type Serialized<Value> = Value extends Date
  ? string
  : Value extends RawJson
    ? unknown
    : Value extends Json
      ? Value
      : Value extends object
        ? { [Key in keyof Value]: Serialized<Value[Key]> }
        : Value;
