import { fail, type Family, onStrings } from "./operands.js";
import { toBuffer } from "./value/utf8.js";

export const encoding = {
  "hex.encode": onStrings((bytes) => toBuffer(bytes).toString("hex")),
  "hex.decode": onStrings((digits) =>
    digits.length % 2 === 0 && /^[\da-f]*$/i.test(digits)
      ? Buffer.from(digits, "hex").toString("latin1")
      : fail("not hexadecimal"),
  ),
  "base64url.encode_no_pad": onStrings((bytes) => toBuffer(bytes).toString("base64url")),
} satisfies Family;
