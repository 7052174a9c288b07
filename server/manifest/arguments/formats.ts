// The checks behind a schema's `format`. None gets text that is costly to parse.
import type { Format } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { hasOverlongHost } from "../../targets/url.js";

const MAX_LENGTH = 16_384;

/** Servers publish `uri` for what their URL parser takes, such as `/Été` and `?a[]=1`. */
function isUri(text: string): boolean {
  return !/[\s\p{Cc}\\]/u.test(text) && !hasOverlongHost(text) && URL.canParse(text);
}

function bounded(format: Format): Format {
  const check = typeof format === "object" && "validate" in format ? format.validate : format;
  if (check === true || (format as { type?: string }).type === "number") return format;
  const test = check instanceof RegExp ? check.test.bind(check) : (check as (text: string) => boolean);
  return (text) => text.length <= MAX_LENGTH && test(text);
}

export const FORMATS: Record<string, Format> = {
  ...Object.fromEntries(Object.entries(fullFormats).map(([name, format]) => [name, bounded(format)])),
  // These may carry a whole file, in base64 or a `data:` URL, and are checked in linear time.
  byte: fullFormats.byte,
  "uri-reference": fullFormats["uri-reference"],
  uri: isUri,
  url: isUri,
};
