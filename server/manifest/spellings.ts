// The pack compares settings with targets as plain text, so each must be written as a target would be.
// Each function returns what is wrong with a value, or undefined.
import { RE2JS } from "re2js";
import { messageOf } from "../errors.js";
import { normalizePath } from "../targets/path.js";
import { normalizeUri } from "../targets/uri.js";
import { describeUrl } from "../targets/url.js";

type Fault = string | undefined;

function faultOf(check: () => Fault): Fault {
  try {
    return check();
  } catch (error) {
    return messageOf(error);
  }
}

export function folderFault(folder: string): Fault {
  if (/[*{}]/.test(folder.replaceAll("{tenant}", ""))) {
    return "takes no wildcard, and no placeholder but {tenant}; a folder covers all that is inside it";
  }
  return faultOf(() => {
    const normal = normalizePath(folder);
    return folder === normal || (folder === `${normal}/` && normal !== "/")
      ? undefined
      : `write it as ${normal}`;
  });
}

export function classifiedFolderFault(folder: string): Fault {
  return /[^/]\{tenant\}|\{tenant\}[^/]/.test(folder)
    ? "{tenant} must be a whole segment"
    : folderFault(folder);
}

const HOST_ENTRY = /^(?:(https?|wss?):\/\/)?(\*|(?:\*\.)?[^\s*/:@?#\\]+|\[[\da-f:.]+\])(?::([1-9]\d*))?$/;

export function hostFault(entry: string): Fault {
  const [, scheme = "https", host, port = ""] = HOST_ENTRY.exec(entry.toLowerCase()) ?? [];
  if (host === undefined) return "expected a host such as api.example.com, *.example.com or http://host:8080";
  return faultOf(() => {
    const sample = host === "*" ? "any.example" : host.replace("*", "any");
    const facts = describeUrl(`${scheme}://${sample}:${port}`);
    if (facts.host !== sample)
      return `write the host as ${facts.host.replace(/^any\./, host[0] === "*" ? "*." : "$&")}`;
    if (host[0] === "*" && facts.address !== "name")
      return "a wildcard never grants private hosts; name each";
    return undefined;
  });
}

export function uriPrefixFault(prefix: string): Fault {
  return faultOf(() => void normalizeUri(prefix));
}

/** Asking Intl is slow, and many grants name the same zone. */
const knownZones = new Set<string>();

export function zoneFault(zone: string): Fault {
  if (knownZones.has(zone)) return undefined;
  const unknown = "no such time zone; expected an IANA name such as Europe/Paris or UTC";
  // Intl also takes any letter case, offsets and abbreviations such as PST, which OPA does not.
  if (!/^(?:UTC|GMT|CET|EET|WET|[A-Z]ST\d[A-Z]DT|[A-Z][A-Za-z]*(?:\/[A-Z][\w+-]*)+)$/.test(zone))
    return unknown;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
    if (known !== zone && known.toLowerCase() === zone.toLowerCase()) return `write it as ${known}`;
  } catch {
    return unknown;
  }
  knownZones.add(zone);
  return undefined;
}

export function secretPatternFault(pattern: string): Fault {
  return faultOf(() => (RE2JS.compile(pattern).test("") ? "matches the empty text" : undefined));
}
