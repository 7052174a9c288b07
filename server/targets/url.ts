import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { ANY, NAME } from "./sampling.js";
import { checkedText, InvalidTarget, type Parsed, targetType } from "./target.js";

const facts = {
  url: z.string(),
  scheme: z.string(),
  host: z.string(),
  /** Absent when the scheme is none of the web's. */
  port: z.number().optional(),
  address: z.enum(["name", "public", "private", "loopback", "link_local", "reserved"]),
  credentials: z.boolean(),
};
type UrlFacts = Parsed<typeof facts>;
type AddressClass = UrlFacts["address"];

const MAX_URL_LENGTH = 16_384;
/** DNS allows 253 characters, and a port may follow. */
const MAX_HOST_LENGTH = 260;
/** The host and port, where the URL standard finds them, for the schemes whose hosts are converted to Punycode. */
const HOST = /^[\0- ]*(?:(?:https?|wss?|ftp):[/\\]*(?:[^/\\?#]*@)?|file:[/\\]{2})([^/\\?#]*)/i;

const DEFAULT_PORTS: ReadonlyMap<string, number> = new Map([
  ["http", 80],
  ["https", 443],
  ["ws", 80],
  ["wss", 443],
]);

const HOST_NAME = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;
const LOOPBACK_NAME = /(?:^|\.)(?:localhost6?|localdomain6?|ip6-localhost|ip6-loopback)$/;
/** A name with no dot, or under a suffix that public DNS does not serve. */
const PRIVATE_NAME = /^[^.]*$|\.(?:local|internal|intranet|private|corp|home|lan|svc|home\.arpa)$/;

const RANGES: Readonly<Record<string, AddressClass>> = {
  unicast: "public",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
  loopback: "loopback",
  linkLocal: "link_local",
};
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");

const HOST_ENTRY = /^(?:(https?|wss?):\/\/)?(\*|(?:\*\.)?[^\s*/:@?#\\]+|\[[\da-f:.]+\])(?::([1-9]\d*))?$/;

export const url = targetType({
  facts,
  searchedBy: ["host"],
  options: {},
  keys: {
    grant: {
      hosts: z
        .array(checkedText(hostFault))
        .optional()
        .describe("https on 443, unless an entry says otherwise."),
    },
  },
  prepare: () => ({
    derive(text) {
      const found = describeUrl(text);
      return { targets: [{ type: "url", ...found }], normalized: found.url };
    },
  }),
  sampling: {
    unlisted: [`https://${NAME}.com/${ANY}`],
    patterns(entry) {
      const [, scheme = "https", host, port] = HOST_ENTRY.exec(entry.toLowerCase())!;
      const names = host === "*" ? `${NAME}.${NAME}` : host!.replace("*", NAME);
      return [[`${scheme}://${names}${port ? `:${port}` : ""}/${ANY}`]];
    },
  },
  advice: {
    grantKeys: ["hosts"],
    needs({ scheme, host, port, address, credentials }) {
      if (credentials || port === undefined) return undefined;
      const value = scheme === "https" && port === 443 ? host : `${scheme}://${host}:${port}`;
      const isOdd = address === "link_local" || address === "reserved";
      return [
        { key: "hosts", value, doubt: isOdd ? "they go to a link-local or reserved address" : undefined },
      ];
    },
    looks: {
      what: "a URL",
      rank: 3,
      names: /(?:url|uri|href|endpoint|webhook)s?$|^(?:link|site|website)s?$/,
      formats: ["uri", "url", "iri", "uri-reference"],
      described: /^(?:\w+ ){0,2}(?:url|uri)s?\b/i,
    },
    evasion: "a URL can name one host or page in many ways",
  },
});

/** The pack compares an entry of `hosts` with a target as plain text, so it must be written as a target would be. */
function hostFault(entry: string): string | undefined {
  const [, scheme = "https", host, port = ""] = HOST_ENTRY.exec(entry.toLowerCase()) ?? [];
  if (host === undefined) return "expected a host such as api.example.com, *.example.com or http://host:8080";
  const sample = host === "*" ? "any.example" : host.replace("*", "any");
  const found = describeUrl(`${scheme}://${sample}:${port}`);
  const isWildcard = host.startsWith("*");
  if (found.host !== sample)
    return `write the host as ${found.host.replace(/^any\./, isWildcard ? "*." : "$&")}`;
  return isWildcard && found.address !== "name"
    ? "a wildcard never grants private hosts; name each"
    : undefined;
}

/** Check this before parsing a URL: converting a host takes time in the square of its length. */
export function hasOverlongHost(text: string): boolean {
  const host = HOST.exec(text.replace(/[\t\n\r]/g, ""))?.[1] ?? "";
  return host.length > MAX_HOST_LENGTH;
}

export function parseAbsoluteUrl(text: string): URL {
  if (text.length > MAX_URL_LENGTH) throw new InvalidTarget(`is longer than ${MAX_URL_LENGTH} characters`);
  if (hasOverlongHost(text)) throw new InvalidTarget("has a host name that is too long");
  const url = URL.parse(text);
  if (!url) throw new InvalidTarget("must be an absolute URL");
  return url;
}

/** Reads a URL as browsers and `fetch` do. Nothing is resolved or connected to. */
export function describeUrl(text: string): UrlFacts {
  const url = parseAbsoluteUrl(text);
  const scheme = url.protocol.slice(0, -1);
  const credentials = url.username !== "" || url.password !== "";
  const defaultPort = DEFAULT_PORTS.get(scheme);
  if (defaultPort === undefined) {
    return { url: url.href, scheme, host: url.hostname, address: "reserved", credentials };
  }
  if (url.hostname.endsWith(".")) url.hostname = url.hostname.slice(0, -1);
  const host = url.hostname;
  const port = url.port === "" ? defaultPort : Number(url.port);
  return { url: url.href, scheme, host, port, address: classifyHost(host), credentials };
}

/** The URL parser has already reduced decimal, octal and hexadecimal addresses to one spelling. */
function classifyHost(host: string): AddressClass {
  if (host.startsWith("[")) return classifyIPv6(ipaddr.IPv6.parse(host.slice(1, -1)));
  if (isIPv4(host)) return classifyRange(ipaddr.IPv4.parse(host));
  if (!HOST_NAME.test(host)) throw new InvalidTarget("has no valid host name");
  if (LOOPBACK_NAME.test(host)) return "loopback";
  return PRIVATE_NAME.test(host) ? "private" : "name";
}

function classifyIPv6(address: ipaddr.IPv6): AddressClass {
  const found = classifyRange(address.isIPv4MappedAddress() ? address.toIPv4Address() : address);
  return found === "public" && !address.match(GLOBAL_IPV6) ? "reserved" : found;
}

function classifyRange(address: ipaddr.IPv4 | ipaddr.IPv6): AddressClass {
  return RANGES[address.range()] ?? "reserved";
}
