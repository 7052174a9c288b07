// Which addresses are on the public internet, after IANA's registries of special-purpose addresses.
import { BlockList, isIP } from "node:net";

function blockList(family: "ipv4" | "ipv6", subnets: string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network, prefix] = subnet.split("/");
    list.addSubnet(network!, Number(prefix), family);
  }
  return list;
}

const SPECIAL_IPV4 = [
  "0.0.0.0/8", // this network
  "10.0.0.0/8", // private
  "100.64.0.0/10", // carrier-grade NAT
  "127.0.0.0/8", // loopback
  "169.254.0.0/16", // link-local
  "172.16.0.0/12", // private
  "192.0.0.0/24", // protocol assignments
  "192.0.2.0/24", // documentation
  "192.88.99.0/24", // 6to4 relays
  "192.168.0.0/16", // private
  "198.18.0.0/15", // benchmarking
  "198.51.100.0/24", // documentation
  "203.0.113.0/24", // documentation
  "224.0.0.0/3", // multicast, reserved and broadcast
];

/** On a network with only IPv6, every IPv4 host is reached through this prefix. */
const NAT64 = "64:ff9b::";

const specialIpv4 = blockList("ipv4", SPECIAL_IPV4);
const routedIpv6 = blockList("ipv6", ["2000::/3", `${NAT64}/96`]);
const specialIpv6 = blockList("ipv6", [
  "2001::/23", // protocol assignments, Teredo among them
  "2001:db8::/32", // documentation
  "2002::/16", // 6to4
  "3fff::/20", // documentation
  ...SPECIAL_IPV4.map((subnet) => NAT64 + subnet.replace(/\d+$/, (prefix) => String(96 + Number(prefix)))),
]);

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !specialIpv4.check(address, "ipv4");
  return isIP(address) === 6 && routedIpv6.check(address, "ipv6") && !specialIpv6.check(address, "ipv6");
}
