// What a database URL asks of TLS.
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { checkServerIdentity, type ConnectionOptions, type SecureVersion } from "node:tls";
import { messageOf } from "../errors.js";
import { badUrl, type DatabaseUrl, type Parameters } from "./url.js";

export type SslMode = "disable" | "allow" | "prefer" | "require" | "verify-ca" | "verify-full";

export interface TlsPolicy {
  /** In libpq's meaning. */
  mode: SslMode;
  /** The setting for which Octroi verifies more than psql would, if there is one. */
  stricterFor?: string;
}

/** For each mode, whether each attempt on one host uses TLS. */
export const TLS_ATTEMPTS: Record<SslMode, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "verify-ca": [true],
  "verify-full": [true],
};

/**
 * Wherever a URL asks for TLS, the certificate and the host name are verified, as in node-postgres. The modes that
 * verify less have libpq's meaning only with `uselibpqcompat=true`.
 */
export function tlsPolicyOf({ written, parameters }: DatabaseUrl): TlsPolicy {
  const verified = (setting: string): TlsPolicy => ({ mode: "verify-full", stricterFor: setting });
  const { sslmode } = parameters;
  const file = (["sslrootcert", "sslcert", "sslkey"] as const).find((name) => written[name]);

  if (!written.sslmode) {
    if (file) return verified(`${file} without sslmode`);
    if (written.ssl === "0") return { mode: "disable" };
    if (written.ssl === "no-verify") return { mode: "require" };
    if (written.ssl) return verified(`ssl=${written.ssl}`);
    if (written.sslnegotiation === "direct") return verified("sslnegotiation=direct");
  }
  if (sslmode === "disable" || sslmode === "verify-full") return { mode: sslmode };
  if (parameters.sslrootcert === "system") return verified("sslrootcert=system");
  if (sslmode === "no-verify") return { mode: "require" };
  if (sslmode === undefined) return { mode: "prefer" };
  if (!written.sslmode) return sslmode === "allow" ? { mode: sslmode } : verified(`PGSSLMODE=${sslmode}`);
  const isLibpq = written.uselibpqcompat === "true" && sslmode !== "allow";
  return isLibpq ? { mode: sslmode as SslMode } : verified(`sslmode=${sslmode}`);
}

/** What to do about a server that fails the policy's checks. */
export function tlsAdvice({ mode, stricterFor }: TlsPolicy): string {
  const trust = "name the server's certificate authority with sslrootcert=FILE";
  if (!stricterFor) return `sslmode=${mode} needs a server with TLS and a valid certificate: ${trust}`;
  return (
    `unlike psql, Octroi takes ${stricterFor} to require TLS and to verify the certificate and the host name: ` +
    `${trust}, or give sslmode with uselibpqcompat=true to check only what psql checks`
  );
}

/** Reads the files anew each time, so that a renewed certificate needs no restart. */
export function tlsOptions(
  parameters: Parameters,
  mode: SslMode,
  host: string,
  home: string,
): ConnectionOptions {
  function read(
    name: "sslrootcert" | "sslcrl" | "sslcert" | "sslkey",
    usualName: string,
  ): Buffer | undefined {
    const path = parameters[name] ?? join(home, ".postgresql", usualName);
    try {
      return parameters[name] || existsSync(path) ? readFileSync(path) : undefined;
    } catch (error) {
      throw badUrl(`cannot read ${name}: ${messageOf(error)}`);
    }
  }

  const ca = parameters.sslrootcert === "system" ? undefined : read("sslrootcert", "root.crt");
  if (mode === "verify-ca" && !ca) throw badUrl("sslmode=verify-ca needs sslrootcert=FILE");
  const neverVerifies = [parameters.sslmode, parameters.ssl].includes("no-verify");
  const cert = read("sslcert", "postgresql.crt");
  return {
    ca,
    // Node reads only the first list in a file.
    crl: read("sslcrl", "root.crl")
      ?.toString()
      .split(/(?=-----BEGIN X509 CRL)/),
    cert,
    key: cert && read("sslkey", "postgresql.key"),
    passphrase: parameters.sslpassword,
    minVersion: parameters.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: parameters.ssl_max_protocol_version as SecureVersion | undefined,
    servername: isIP(host) ? undefined : host,
    // libpq checks the chain in every mode, once it has a root certificate.
    rejectUnauthorized: mode.startsWith("verify") || (ca !== undefined && !neverVerifies),
    checkServerIdentity: (_, peer) => (mode === "verify-full" ? checkServerIdentity(host, peer) : undefined),
  };
}
