// Addresses as 128-bit numbers. As in Go, an IPv4 address and its IPv4-mapped form are one and the same.
import { isIPv4, isIPv6 } from "node:net";
import { fail } from "../operands.js";

export interface Network {
  first: bigint;
  last: bigint;
}

const MAPPED = 0xffffn;

export function isV4(address: bigint): boolean {
  return address >> 32n === MAPPED;
}

export function parseAddress(text: string): bigint | undefined {
  if (isIPv4(text)) return text.split(".").reduce((address, byte) => (address << 8n) | BigInt(byte), MAPPED);
  if (!isIPv6(text) || text.includes("%")) return undefined;
  const [head = [], tail = []] = canonicalV6(text)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

export function parseCidr(text: string): Network {
  const [, host = "", prefix] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  const address = parseAddress(host);
  const hostBits = (host.includes(":") ? 128 : 32) - Number(prefix);
  return address !== undefined && hostBits >= 0 ? networkAround(address, hostBits) : fail("invalid CIDR");
}

export function networkAround(address: bigint, hostBits: number): Network {
  const hostMask = (1n << BigInt(hostBits)) - 1n;
  return { first: address & ~hostMask, last: address | hostMask };
}

export function formatAddress(address: bigint): string {
  if (isV4(address)) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 0xffn).join(".");
  return canonicalV6(address.toString(16).padStart(32, "0").match(/.{4}/g)!.join(":"));
}

function canonicalV6(text: string): string {
  return new URL(`http://[${text}]`).hostname.slice(1, -1);
}
