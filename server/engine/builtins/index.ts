import type { Clock } from "../../time/clock.js";
import { collections } from "./collections.js";
import { crypto } from "./crypto.js";
import { encoding } from "./encoding.js";
import { json } from "./json.js";
import { decodeVerify, jwt } from "./jwt/jwt.js";
import { cidr } from "./net/cidr.js";
import { uri } from "./net/uri.js";
import { urlquery } from "./net/urlquery.js";
import { type Family, onStrings } from "./operands.js";
import { regex } from "./regex/regex.js";
import { semver } from "./semver.js";
import { template } from "./template/template.js";
import { strings } from "./text/strings.js";
import { nowNanos, time } from "./time/time.js";
import { units } from "./units.js";
import { uuid } from "./uuid.js";

/** The built-ins that OPA leaves to the host of a compiled policy. `now` is the decision's clock. */
export function hostBuiltins(now: Clock): Family {
  return {
    ...cidr,
    ...collections,
    ...crypto,
    ...encoding,
    ...json,
    ...jwt,
    ...regex,
    ...semver,
    ...strings,
    ...template,
    ...time,
    ...units,
    ...uri,
    ...urlquery,
    ...uuid,
    "io.jwt.decode_verify": decodeVerify(now),
    "time.now_ns": nowNanos(now),
    trace: onStrings(() => true),
  };
}
