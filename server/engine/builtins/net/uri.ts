// Go's `url.Parse`. Unlike the WHATWG parser it takes relative references, and it normalizes nothing.
import { isIPv6 } from "node:net";
import { asString, attempt, fail, type Family, onStrings } from "../operands.js";
import { RegoObject } from "../value/value.js";
import { percentDecode, percentEncode } from "./urlquery.js";

export const uri = {
  "uri.parse": onStrings(parse),
  "uri.is_valid": (text) => text !== "" && attempt(() => parse(asString(text))) !== undefined,
} satisfies Family;

type Parts = Record<string, string | undefined>;

/** The bytes that a host may hold unescaped. */
const HOST = /^[-\w.~!$&'()*+,;=:[\]<>"%\x80-\xff]*$/;

function parse(text: string): RegoObject {
  const [reference = "", fragment = ""] = text.split(/#(.*)/s);
  if (/[^ -~\x80-\xff]/.test(reference)) fail("control character");
  const [, scheme, rest = "", query] = /^(?:([a-z][-+.a-z\d]*):)?([^?]*)\??(.*)/is.exec(reference)!;
  const parts = {
    scheme: scheme?.toLowerCase(),
    ...hierarchy(rest, scheme !== undefined),
    raw_query: query,
    fragment: percentDecode(fragment),
  };
  return RegoObject.of(Object.fromEntries(Object.entries(parts).filter(([, part]) => part)));
}

function hierarchy(text: string, hasScheme: boolean): Parts {
  if (hasScheme && !text.startsWith("/")) return {};
  if (/^[^/]*:/.test(text)) fail("a colon in the first segment of a relative path");
  if (!text.startsWith("//") || (!hasScheme && text.startsWith("///"))) return pathParts(text);
  const [, authority = "", path = ""] = /^\/\/([^/]*)(.*)/s.exec(text)!;
  return { ...authorityParts(authority), ...pathParts(path) };
}

/** `raw_path` is the path as written only if that differs from the usual way to escape it. */
function pathParts(raw: string): Parts {
  const path = percentDecode(raw);
  return { path, raw_path: percentEncode(path, /[^-\w.~$&+,/:;=@]/g) === raw ? path : raw };
}

function authorityParts(authority: string): Parts {
  const at = authority.lastIndexOf("@");
  const user = authority.slice(0, at + 1);
  if (!/^[-\w.:~!$&'()*+,;=%@]*$/.test(user)) fail("invalid user");
  percentDecode(user);
  const hostAndPort = authority.slice(at + 1);
  if (!HOST.test(hostAndPort)) fail("invalid host");
  const [, literal, name, port] =
    /^(?:\[([^[]*)\]|([^[]*(?=:)|[^[:]*))(?::(\d*))?$/.exec(hostAndPort) ?? fail("invalid host or port");
  return { hostname: literal === undefined ? decodeHost(name!) : ipLiteral(literal), port };
}

/** Only bytes outside ASCII may be escaped, and the percent sign itself. */
function decodeHost(host: string): string {
  return /%(?!25)[0-7]/.test(host) ? fail("invalid escape in host") : percentDecode(host);
}

function ipLiteral(literal: string): string {
  const [address = "", zone] = literal.split(/%25(.*)/s);
  if (!isIPv6(address) || address.includes("%") || zone === "") fail("invalid IP literal");
  if (zone === undefined) return address;
  const escaped = (zone.match(/%../g) ?? []).map(percentDecode);
  if (!escaped.every((byte) => byte === " " || (byte < "\x80" && HOST.test(byte))))
    fail("invalid escape in zone");
  return `${address}%${percentDecode(zone)}`;
}
