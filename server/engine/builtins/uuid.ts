import { fail, type Family, onStrings } from "./operands.js";
import { number, RegoObject, type Value } from "./value/value.js";

export const uuid = {
  "uuid.parse": onStrings((text) => describe(Buffer.from(digitsOf(text), "hex"))),
} satisfies Family;

/** From the start of the Gregorian calendar to the Unix epoch, in a UUID's steps of 100 ns. */
const EPOCH_TICKS = 122_192_928_000_000_000n;
const DOMAINS = ["Person", "Group", "Org"];

/** Bare digits, or the usual groups: alone, as a URN, or between any two bytes (meant for braces). */
function digitsOf(text: string): string {
  if (/^[\da-f]{32}$/i.test(text)) return text;
  const groups = text.length === 38 ? text.slice(1, -1) : text.replace(/^urn:uuid:/i, "");
  return /^[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/i.test(groups)
    ? groups.replaceAll("-", "")
    : fail("not a UUID");
}

function describe(bytes: Buffer): RegoObject {
  const version = bytes[6]! >> 4;
  return RegoObject.of({
    version: number(version),
    variant: variant(bytes[8]!),
    ...((version === 1 || version === 2) && timeAndNode(bytes)),
    ...(version === 2 && {
      id: number(bytes.readUInt32BE(0)),
      domain: DOMAINS[bytes[9]!] ?? `Domain${bytes[9]}`,
    }),
  });
}

function variant(byte: number): string {
  if (byte < 0x80) return "Reserved";
  if (byte < 0xc0) return "RFC4122";
  return byte < 0xe0 ? "Microsoft" : "Future";
}

function timeAndNode(bytes: Buffer): Record<string, Value> {
  const hex = (start: number, end: number): string => bytes.toString("hex", start, end);
  const ticks = BigInt(`0x${hex(6, 8).slice(1)}${hex(4, 6)}${hex(0, 4)}`);
  return {
    time: number(BigInt.asIntN(64, (ticks - EPOCH_TICKS) * 100n)),
    clocksequence: number(bytes.readUInt16BE(8) & 0x3fff),
    nodeid: hex(10, 16).match(/../g)!.join("-"),
    macvariables: `${bytes[10]! & 2 ? "local" : "global"}:${bytes[10]! & 1 ? "multicast" : "unicast"}`,
  };
}
