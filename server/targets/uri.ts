// The URIs of MCP resources.
import { normalizePath } from "./file/path.js";
import { InvalidTarget } from "./target.js";
import { parseAbsoluteUrl } from "./url.js";

export interface ResourceUri {
  uri: string;
  /** For a `file:` URI, the normalized path that it names. */
  path?: string;
}

const UNRESERVED = /[\w.~-]/;
const DOT_SEGMENT = /(?:^|[/\\]|%2F|%5C)\.{1,2}(?:$|[/\\]|%2F|%5C)/;

/** One spelling for each resource, so that none slips past a prefix. */
export function normalizeUri(text: string): ResourceUri {
  const url = parseAbsoluteUrl(text);
  if (url.protocol === "file:") return normalizeFileUri(url);
  const normalized = parseAbsoluteUrl(url.href.replace(/%[\da-f]{2}/gi, normalizeEscape));
  // The parser leaves these in an opaque path or behind an escape, and a server may still follow them.
  if (DOT_SEGMENT.test(normalized.pathname)) throw new InvalidTarget("holds a . or .. segment");
  return { uri: normalized.href };
}

function normalizeEscape(escape: string): string {
  const character = String.fromCharCode(parseInt(escape.slice(1), 16));
  return UNRESERVED.test(character) ? character : escape.toUpperCase();
}

function normalizeFileUri(url: URL): ResourceUri {
  if (url.host || url.search || url.hash) throw new InvalidTarget("must have no host, query or fragment");
  const path = normalizePath(decodePath(url.pathname));
  url.pathname = path.replaceAll("%", "%25");
  return { uri: `file://${url.pathname}`, path };
}

function decodePath(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw new InvalidTarget("holds a malformed percent-escape");
  }
}

/** A prefix ends at a boundary: `file:///srv/share` does not cover `file:///srv/share-old`. */
export function hasUriPrefix(uri: string, prefix: string): boolean {
  if (!uri.startsWith(prefix)) return false;
  return /[/:=?#]$/.test(prefix) || /^[/?#]?$/.test(uri.charAt(prefix.length));
}
