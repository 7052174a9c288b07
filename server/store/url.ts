// Reads a database URL and the PG* variables as libpq does. The URL class can't: libpq allows several hosts,
// a socket's folder as the host, and "#" or "+" as ordinary characters.
import { OctroiError } from "../errors.js";

interface Rule {
  variable?: string;
  /** The values that Octroi can honour, where that is not all of them. */
  values?: string[] | RegExp;
}

const NUMBER = /^\d+$/;
const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

const SUPPORTED = {
  host: { variable: "PGHOST" },
  hostaddr: { variable: "PGHOSTADDR" },
  port: { variable: "PGPORT" },
  dbname: { variable: "PGDATABASE" },
  user: { variable: "PGUSER" },
  password: { variable: "PGPASSWORD" },
  passfile: { variable: "PGPASSFILE" },
  options: { variable: "PGOPTIONS" },
  application_name: { variable: "PGAPPNAME" },
  fallback_application_name: {},
  client_encoding: { values: /^(auto|utf-?8|unicode)$/i },
  connect_timeout: { variable: "PGCONNECT_TIMEOUT", values: NUMBER },
  keepalives: { values: ["0", "1"] },
  keepalives_idle: { values: NUMBER },
  // The other values ask for a server that Octroi could not write to.
  target_session_attrs: { variable: "PGTARGETSESSIONATTRS", values: ["any", "read-write", "primary"] },
  load_balance_hosts: { variable: "PGLOADBALANCEHOSTS", values: ["disable"] },
  channel_binding: { variable: "PGCHANNELBINDING", values: ["disable", "prefer", "require"] },
  gssencmode: { variable: "PGGSSENCMODE", values: ["disable", "prefer"] },
  sslmode: {
    variable: "PGSSLMODE",
    values: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"],
  },
  sslnegotiation: { variable: "PGSSLNEGOTIATION", values: ["postgres", "direct"] },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcrl: { variable: "PGSSLCRL" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslpassword: {},
  sslcertmode: { variable: "PGSSLCERTMODE", values: ["allow"] },
  sslcompression: { variable: "PGSSLCOMPRESSION", values: ["0"] },
  sslsni: { variable: "PGSSLSNI", values: ["1"] },
  ssl_min_protocol_version: { variable: "PGSSLMINPROTOCOLVERSION", values: TLS_VERSIONS },
  ssl_max_protocol_version: { variable: "PGSSLMAXPROTOCOLVERSION", values: TLS_VERSIONS },
  // These are node-postgres's own, as is sslmode=no-verify.
  ssl: { values: ["true", "1", "0", "no-verify"] },
  uselibpqcompat: { values: ["true", "false"] },
  statement_timeout: { values: NUMBER },
  lock_timeout: { values: NUMBER },
  idle_in_transaction_session_timeout: { values: NUMBER },
  query_timeout: { values: NUMBER },
} satisfies Record<string, Rule>;

/** Hosting providers put these in a URL for other clients. They say nothing of the server or of how it is reached. */
const IGNORED = ["schema", "pgbouncer", "connection_limit", "pool_timeout", "supa"];

/** Each would change where psql connects, or what it accepts there. */
const UNSUPPORTED_VARIABLES = ["PGSERVICE", "PGREQUIRESSL", "PGREQUIREPEER", "PGREQUIREAUTH", "PGSSLCRLDIR"];

export type Parameters = Partial<Record<keyof typeof SUPPORTED, string>>;

export interface DatabaseUrl {
  /** What the URL itself says. */
  written: Parameters;
  /** The same, with the PG* variables filling what it leaves out. */
  parameters: Parameters;
}

const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^@/]*(?:@[^@/?]*)*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:[]*))(?::(.*))?$/s;

/** No message quotes a part of the URL that could be a piece of a badly escaped password. */
export function badUrl(problem: string): OctroiError {
  return new OctroiError("invalid_settings", problem);
}

export function parseDatabaseUrl(url: string, env: NodeJS.ProcessEnv): DatabaseUrl {
  const unsupported = UNSUPPORTED_VARIABLES.find((name) => env[name]);
  if (unsupported) throw badUrl(`the variable ${unsupported} is not supported: unset it`);

  const written: Parameters = {};
  for (const [name, value] of entriesOf(url.trim())) {
    if (IGNORED.includes(name)) continue;
    if (!Object.hasOwn(SUPPORTED, name)) {
      const which = /^[\w.-]+$/.test(name) ? `the parameter ${name}` : "one of its parameters";
      throw badUrl(`${which} is unknown or not supported: remove it`);
    }
    const key = name as keyof Parameters;
    if (value) written[key] = checked(name, value, SUPPORTED[key]);
  }

  const parameters = { ...written };
  for (const [key, rule] of Object.entries(SUPPORTED) as [keyof Parameters, Rule][]) {
    const value = rule.variable && env[rule.variable];
    if (value) parameters[key] ??= checked(rule.variable!, value, rule);
  }
  return { written, parameters };
}

function checked(name: string, value: string, { values }: Rule): string {
  if (!values || (Array.isArray(values) ? values.includes(value) : values.test(value))) return value;
  const advice = Array.isArray(values) ? `use ${values.join(" or ")}` : "correct or remove it";
  throw badUrl(`${name}=${value} is not supported: ${advice}`);
}

/** A later entry replaces an earlier one of the same name. */
function entriesOf(url: string): [string, string][] {
  const parts = URL_PARTS.exec(url);
  if (!parts) throw badUrl("expected postgres://USER:PASSWORD@HOST:PORT/DATABASE");
  const [, credentials = "", addresses = "", dbname = "", query = ""] = parts;
  const [user, password] = splitAtFirst(credentials, ":");
  const hosts = addresses.split(",").map((address) => {
    const match = HOST_AND_PORT.exec(address);
    if (!match) throw badUrl("a host is malformed: write an IPv6 address as [::1]");
    return { host: match[1] ?? match[2], port: match[3] };
  });
  const host = hosts.map((each) => each.host).join(",");
  const port = hosts.map((each) => each.port).join(",");
  const pairs = query.split("&").filter(Boolean).map(pairOf);
  return [...Object.entries({ user, password, host, port, dbname }), ...pairs].map(([name, value]) => [
    decode(name),
    decode(value),
  ]);
}

function pairOf(text: string): [string, string] {
  if (!text.includes("=")) throw badUrl('a parameter has no "=": write NAME=VALUE');
  // URLSearchParams writes a space as "+". No server accepts "-c+", so this is the only way to read it.
  return splitAtFirst(text.startsWith("options=-c+") ? text.replaceAll("+", " ") : text, "=");
}

function splitAtFirst(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

/** A "%" that starts no escape stands for itself, where libpq would refuse the URL. */
function decode(text: string): string {
  if (text.includes("%00")) throw badUrl("it holds %00, which PostgreSQL does not allow");
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}
