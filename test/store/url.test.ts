// A database URL means what it means to psql, or is refused with a message that names the reason.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, chmodSync, chownSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { UNPRIVILEGED } from "../../scripts/toolchain/catalogue.js";
import { connector, disconnect } from "../../server/store/connect.js";
import { makeCertificate } from "../client/certificates.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { sharedCluster, startPostgres } from "../support/postgres.js";
import { programs } from "../support/programs.js";
import { createDatabase, sql, startService } from "../support/service.js";

const psql = join(dirname(realpathSync((await programs("postgres")).postgres)), "psql");
const password = `${randomUUID()}+#:/@ é`;
const [own, stranger] = [makeCertificate(), makeCertificate()];
const emptyHome = tempFolder();

const ACCESS = `local all all trust
hostssl all tls_only 127.0.0.1/32 trust
hostnossl all plain_only 127.0.0.1/32 trust
host all guarded 127.0.0.1/32 scram-sha-256
host all postgres 127.0.0.1/32 trust`;

const SESSION = `SELECT json_build_object('user', current_user, 'database', current_database(), 'tls', ssl,
  'port', inet_server_port(), 'name', current_setting('application_name'), 'memory', current_setting('work_mem')) AS session
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

let cluster, parts;

beforeAll(async () => {
  cluster = await startPostgres({ settings: { fsync: "off" } });
  await sql(
    cluster.url,
    `CREATE USER tls_only; CREATE USER plain_only; CREATE USER guarded PASSWORD '${password}'`,
  );
  await sql(cluster.url, 'CREATE DATABASE "a b+c#d"');
  const readOnly = await createDatabase();
  const name = new URL(readOnly).pathname.slice(1);
  await sql(readOnly, `ALTER DATABASE ${name} SET default_transaction_read_only = on`);
  await sql(cluster.url, `CREATE DATABASE ${name}`);

  for (const [file, content] of Object.entries({
    "server.crt": own.cert,
    "server.key": own.key,
    "pg_hba.conf": ACCESS,
  })) {
    writeFileSync(join(cluster.data, file), content, { mode: 0o600 });
    if (UNPRIVILEGED.uid) chownSync(join(cluster.data, file), UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  }
  appendFileSync(join(cluster.data, "postgresql.conf"), "ssl = on\n");
  cluster.control("reload");
  await eventually(async () => expect(await sql(cluster.url, "SHOW ssl")).toEqual([{ ssl: "on" }]));

  const line = `127.0.0.1:*:*:guarded:${password.replaceAll(":", "\\:")}`;
  const home = tempFolder({ ".pgpass": `# comment\r\nelsewhere:*:*:*:wrong\r\n${line}\r\n` });
  chmodSync(join(home, ".pgpass"), 0o600);
  parts = {
    TLS: `127.0.0.1:${cluster.port}`,
    PLAIN: new URL(await sharedCluster()).host,
    DOWN: `127.0.0.1:${await freePort()}`,
    PORT: cluster.port,
    SOCKET: encodeURIComponent(dirname(cluster.data)),
    SECRET: encodeURIComponent(password),
    OWN_CA: own.certFile,
    OTHER_CA: stranger.certFile,
    READ_ONLY: name,
    PGPASS_HOME: home,
    OTHER_CA_HOME: tempFolder({ ".postgresql/root.crt": readFileSync(stranger.certFile) }),
  };
});
afterAll(() => cluster.remove());

const filled = (text) => text.replace(/\{(\w+)\}/g, (_, name) => parts[name]);

function environment(variables) {
  const entries = Object.entries(variables).map(([name, value]) => [name, filled(value)]);
  return { HOME: emptyHome, PGAPPNAME: "test", ...Object.fromEntries(entries) };
}

async function psqlSession(url, variables = {}) {
  // psql does not know this parameter, which asks for psql's own meaning.
  const flags = ["-XAtw", "-c", SESSION, filled(url).replace("&uselibpqcompat=true", "")];
  const { stdout } = await promisify(execFile)(psql, flags, { env: environment(variables) });
  return JSON.parse(stdout);
}

async function ownSession(url, variables = {}) {
  const client = await connector(filled(url), 20_000, environment(variables))();
  return (await client.query(SESSION).finally(() => disconnect(client))).rows[0].session;
}

test.each(
  [
    ["postgres://postgres@{TLS}/postgres", { tls: true }],
    ["postgresql://postgres@{PLAIN}", { tls: false, database: "postgres" }],
    ["postgres://plain_only@{TLS}/postgres", { tls: false }],
    ["postgres://postgres@{TLS}?sslmode=disable", { tls: false }],
    ["postgres://postgres@{TLS}", { tls: false }, { PGSSLMODE: "disable" }],
    ["postgres://tls_only@{TLS}/postgres", { tls: true }, { PGSSLMODE: "allow" }],
    ["postgres://postgres@{TLS}?sslmode=require&uselibpqcompat=true", { tls: true }],
    ["postgres://postgres@{PLAIN}?sslmode=prefer&uselibpqcompat=true", { tls: false }],
    ["postgres://postgres@{TLS}?sslmode=require&sslrootcert={OWN_CA}", { tls: true }],
    ["postgres://postgres@{TLS}?sslmode=verify-full", { tls: true }, { PGSSLROOTCERT: "{OWN_CA}" }],
    [
      "postgres://postgres@localhost:{PORT}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={OWN_CA}",
      { tls: true },
    ],
    [
      "postgres://postgres@db.invalid:{PORT}?hostaddr=127.0.0.1&sslmode=verify-ca&sslrootcert={OWN_CA}&uselibpqcompat=true",
      { tls: true },
    ],
    ["postgres://postgres@{DOWN},{TLS},{PLAIN}/postgres", { tls: true }],
    ["postgres://postgres@{PLAIN},{TLS}/{READ_ONLY}", { tls: false }],
    ["postgres://postgres@{PLAIN},{TLS}/{READ_ONLY}?target_session_attrs=read-write", { tls: true }],
    ["postgres://postgres@{SOCKET}:{PORT}/postgres", { port: null }],
    [
      "postgres:///postgres?host={SOCKET}&port={PORT}&user=tls_only&sslmode=require",
      { port: null, user: "tls_only" },
    ],
    ["postgres://", { user: "postgres" }, { PGHOST: "127.0.0.1", PGPORT: "{PORT}", PGUSER: "postgres" }],
    ["postgres://postgres@{TLS}/a%20b+c#d?application_name=x+y", { database: "a b+c#d", name: "x+y" }],
    ["postgres://postgres@{TLS}/other?dbname=postgres&options=-c%20work_mem%3D7MB", { memory: "7MB" }],
    ["postgres://guarded:{SECRET}@{TLS}/postgres?channel_binding=require", { user: "guarded" }],
    ["postgres://guarded@{TLS}/postgres?password={SECRET}", { user: "guarded" }],
    ["postgres://guarded@{TLS}/postgres", { user: "guarded" }, { HOME: "{PGPASS_HOME}" }],
  ].map(([url, expected, variables = {}]) => [url, variables, expected]),
)("%s %j connects as psql does", async (url, variables, expected) => {
  const session = await psqlSession(url, variables);
  expect(session).toMatchObject(expected);
  expect(await ownSession(url, variables)).toEqual(session);
});

test.each(
  [
    ["postgres://postgres@{PLAIN}?sslmode=require&uselibpqcompat=true", "does not support SSL"],
    ["postgres://postgres@{TLS}?sslmode=verify-full&sslrootcert={OTHER_CA}", "self-signed"],
    [
      "postgres://postgres@{TLS}?sslmode=require&uselibpqcompat=true",
      "self-signed",
      { HOME: "{OTHER_CA_HOME}" },
    ],
    [
      "postgres://postgres@db.invalid:{PORT}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={OWN_CA}",
      "db.invalid",
    ],
    ["postgres://postgres@{TLS}?sslmode=verify-ca&uselibpqcompat=true", "needs sslrootcert"],
    ["postgres://tls_only@{TLS}/postgres?sslmode=disable", "pg_hba.conf"],
    ["postgres://postgres@{TLS}?channel_binding=require", "channel_binding=require"],
    ["postgres://guarded:wrong@{TLS}/postgres", "password authentication failed"],
    ["postgres://guarded@{TLS}/postgres", "asks for a password"],
    ["postgres://postgres@{PLAIN}/{READ_ONLY}?target_session_attrs=read-write", "read-only"],
    ["postgres://postgres@{DOWN},{DOWN}", "ECONNREFUSED"],
    ["postgres://postgres@{TLS}?sslmod=verify-full", "parameter sslmod "],
    ["postgres://postgres@{TLS}?sslmode=required", "sslmode=required"],
  ].map(([url, message, variables = {}]) => [url, variables, message]),
)("%s %j fails as it does in psql", async (url, variables, message) => {
  await expect(psqlSession(url, variables)).rejects.toThrow("psql: error");
  await expect(ownSession(url, variables)).rejects.toThrow(message);
});

test.each(
  [
    // The release verified the certificate for each of these.
    ["sslmode=require", "takes sslmode=require to .* verify .* uselibpqcompat=true"],
    ["sslmode=prefer", "takes sslmode=prefer to"],
    ["sslmode=allow", "takes sslmode=allow to"],
    ["ssl=true", "takes ssl=true to"],
    ["", "takes PGSSLMODE=require to", { PGSSLMODE: "require" }],
    ["sslrootcert={OTHER_CA}", "takes sslrootcert without sslmode to"],
    ["tcp_user_timeout=1000", "parameter tcp_user_timeout"],
    ["target_session_attrs=prefer-standby", "target_session_attrs=prefer-standby"],
    ["client_encoding=LATIN1", "client_encoding=LATIN1"],
    ["", "PGREQUIREPEER", { PGREQUIREPEER: "postgres" }],
  ].map(([query, message, variables = {}]) => [query, variables, message]),
)("?%s %j works in psql, and is refused by name", async (query, variables, message) => {
  const url = `postgres://postgres@{TLS}?${query}`;
  await psqlSession(url, variables);
  await expect(ownSession(url, variables)).rejects.toThrow(new RegExp(message));
});

test.each([
  ["sslmode=no-verify", { tls: true }],
  ["ssl=0", { tls: false }],
  ["schema=public&pgbouncer=true", { tls: true }],
  ["options=-c+work_mem%3D7MB", { memory: "7MB" }],
])("?%s is not psql's, and works as it did in the release", async (query, expected) => {
  expect(await ownSession(`postgres://postgres@{TLS}?${query}`)).toMatchObject(expected);
});

test("no message shows a password that was not escaped", async () => {
  const secret = randomUUID();
  for (const mark of ["/", "?", "?a=", "@", "["]) {
    const url = `postgres://guarded:${secret}${mark}${secret}@{TLS}/postgres`;
    expect(await ownSession(url).catch(({ message }) => message)).not.toMatch(secret);
  }
});

test("the service takes several hosts, and uses TLS unasked", async () => {
  const databaseUrl = filled("postgres://postgres@{DOWN},{TLS}/postgres");
  const service = await startService({ databaseUrl, env: { HOME: emptyHome } });
  const query =
    "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'octroi'";
  expect(await sql(cluster.url, query).finally(service.kill)).toEqual([{ ssl: true }]);
});
