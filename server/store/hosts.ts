import { isIP } from "node:net";
import { badUrl, type Parameters } from "./url.js";

export interface Host {
  /** The name that the server's certificate and the password file must have. */
  name: string;
  /** Where to connect: a name, an IP address, or the folder of a Unix socket. */
  address: string;
  port: number;
  /** Whether the URL named no host, so that this one is only a guess. */
  isDefault?: boolean;
}

/** libpq's default is chosen when it is built. These are the choices of the usual packages. */
const SOCKET_FOLDER = process.platform === "linux" ? "/var/run/postgresql" : "/tmp";

export function isSocket({ address }: Host): boolean {
  return address.startsWith("/");
}

/** The servers to try, in order. With no host that is the local socket, unless TLS is required, and then localhost. */
export function hostsOf({ host, hostaddr, port = "" }: Parameters, requiresTls: boolean): Host[] {
  const [names, addresses, ports] = [host?.split(","), hostaddr?.split(","), port.split(",")];
  const count = (addresses ?? names)?.length ?? 1;
  if (names && names.length !== count) throw badUrl("host and hostaddr must list equally many entries");
  if (ports.length > 1 && ports.length !== count) throw badUrl("give one port, or one port for each host");

  return Array.from({ length: count }).flatMap((_, index): Host[] => {
    const [name, address] = [names?.[index], addresses?.[index]];
    const port = portOf(ports[index] ?? ports[0]!);
    if (address && !isIP(address)) throw badUrl("hostaddr must be an IP address");
    if (name?.startsWith("@")) throw badUrl("a host that is an abstract socket is not supported");
    if (name || address) return [{ name: name || address!, address: address || name!, port }];
    const defaults = requiresTls ? ["localhost"] : [SOCKET_FOLDER, "localhost"];
    return defaults.map((address) => ({ name: "localhost", address, port, isDefault: true }));
  });
}

function portOf(text: string): number {
  const port = /^\d*$/.test(text) ? Number(text || 5432) : 0;
  if (port >= 1 && port <= 65535) return port;
  throw badUrl('the port must be a number from 1 to 65535. In a password, write "/" as %2F');
}
