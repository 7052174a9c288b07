import { checkItemCount } from "../limits.js";
import { asItems, asString, attempt, fail, type Family, onStrings } from "../operands.js";
import { type Entry, number, RegoObject, RegoSet, type Value } from "../value/value.js";
import { formatAddress, isV4, type Network, networkAround, parseAddress, parseCidr } from "./address.js";

/** `spelling` is how a block is written as long as nothing is merged with it. */
type Block = Network & { spelling?: string };

export const cidr = {
  "net.cidr_is_valid": (text) => attempt(() => parseCidr(asString(text))) !== undefined,
  "net.cidr_expand": onStrings((text) => expand(parseCidr(text))),
  "net.cidr_merge": (list) =>
    new RegoSet(merge(asItems(list).map(asString).map(networkToMerge)).flatMap(toCidrs)),
  "net.cidr_contains_matches": containsMatches,
} satisfies Family;

export function cidrContains(outer: string, inner: string): boolean {
  return holds(parseCidr(outer), addressOrCidr(inner));
}

export function cidrIntersects(one: string, other: string): boolean {
  const [a, b] = [parseCidr(one), parseCidr(other)];
  return contains(a, b.first) || contains(b, a.first);
}

function expand({ first, last }: Network): RegoSet {
  const size = last - first + 1n;
  checkItemCount(size);
  return new RegoSet(Array.from({ length: Number(size) }, (_, i) => formatAddress(first + BigInt(i))));
}

/** Pairs of keys. An operand's faults show only if the other has members, as in OPA. */
function containsMatches(outer: Value, inner: Value): RegoSet {
  const [outers, inners] = [members(outer), members(inner)];
  for (const [, member] of outers) addressIn(member);
  if (outers.length === 0 || inners.length === 0) return new RegoSet([]);
  const candidates = inners.map(([key, member]) => ({ key, ...addressOrCidr(asString(addressIn(member))) }));
  return new RegoSet(
    outers.flatMap(([key, member]) => {
      const network = parseCidr(asString(addressIn(member)));
      return candidates
        .filter((candidate) => holds(network, candidate))
        .map((candidate) => [key, candidate.key]);
    }),
  );
}

function members(operand: Value): readonly Entry[] {
  if (typeof operand === "string") return [[operand, operand]];
  if (Array.isArray(operand)) return operand.map((member, i) => [number(i), member]);
  if (operand instanceof RegoSet) return operand.items.map((member) => [member, member]);
  return operand instanceof RegoObject ? operand.entries : [];
}

/** A member is an address, or a tuple that starts with one. */
function addressIn(member: Value): Value {
  return Array.isArray(member) && member.length > 0 ? member[0]! : asString(member);
}

function addressOrCidr(text: string): Network {
  const address = parseAddress(text);
  return address === undefined ? parseCidr(text) : networkAround(address, 0);
}

function holds(network: Network, { first, last }: Network): boolean {
  return contains(network, first) && contains(network, last);
}

function contains({ first, last }: Network, address: bigint): boolean {
  return isV4(first) === isV4(address) && first <= address && address <= last;
}

/** A bare IPv4 address stands for its whole class A, B or C network. */
function networkToMerge(text: string): Block {
  const address = parseAddress(text);
  if (address === undefined) return parseCidr(text);
  if (!isV4(address)) fail("an IPv6 address needs a prefix length");
  const firstByte = (address >> 24n) & 0xffn;
  const hostBits = firstByte < 128n ? 24 : firstByte < 192n ? 16 : 8;
  return { ...networkAround(address, hostBits), spelling: `${formatAddress(address)}/${32 - hostBits}` };
}

function merge(networks: Block[]): Block[] {
  const ranges: Block[] = [];
  for (const network of networks.sort((a, b) => Number(a.first - b.first))) {
    const previous = ranges.at(-1);
    if (!previous || network.first > previous.last + 1n) ranges.push(network);
    else
      ranges[ranges.length - 1] = {
        first: previous.first,
        last: (network.last > previous.last ? network : previous).last,
      };
  }
  return ranges;
}

/** The fewest blocks that cover a range. */
function toCidrs({ first, last, spelling }: Block): string[] {
  if (spelling) return [spelling];
  const blocks = [];
  while (first <= last) {
    const fits = (block: Network): boolean => block.first === first && block.last <= last;
    let hostBits = 0;
    while (fits(networkAround(first, hostBits + 1))) hostBits++;
    blocks.push(`${formatAddress(first)}/${(isV4(first) ? 32 : 128) - hostBits}`);
    first += 1n << BigInt(hostBits);
  }
  return blocks;
}
