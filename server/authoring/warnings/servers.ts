// Settings of a whole server that weaken its grants.
import type { Problem } from "../../manifest/problem.js";
import type { SettingsContext } from "../../manifest/context.js";

const OTHER_DATABASES = /mysql|mariadb|sqlite|mssql|sql ?server|bigquery|snowflake|clickhouse|duckdb/i;

const isMysql = (target: object) => "dialect" in target && target.dialect === "mysql";

export function* checkServers(context: SettingsContext): Generator<Problem> {
  yield* checkDialects(context);
  for (const [name, server] of Object.entries(context.settings.servers ?? {})) {
    if (server.mode === "observe") {
      const whom = server.enforce_for.length > 0 ? "subjects without a role in enforce_for" : "anyone";
      yield {
        code: "observe_only",
        place: ["servers", name, "mode"],
        message: `this server only observes, so a call by ${whom} needs no grant and no listing`,
        cure: `See what it would deny with \`octroi audit search --server ${name} --would-deny\`, then remove this line`,
      };
    }
    const targets = Object.values(server.tools ?? {}).flatMap((tool) => tool.targets);
    if (server.default_schema === "public" && targets.some(isMysql)) {
      yield {
        code: "default_schema",
        place: ["servers", name, "default_schema"],
        message: "a bare table name is judged as public.NAME, but MySQL looks in the connection's database",
        cure: "Set default_schema to the name of that database",
      };
    }
  }
}

function* checkDialects({ tools, grantsFor }: SettingsContext): Generator<Problem> {
  for (const { serverName, server, name, entry, place } of tools) {
    if (!grantsFor.has(entry.capability)) continue;
    const about = [serverName, server.description, name, entry.capability, entry.description].join(" ");
    const database = /postgres/i.test(about) ? undefined : OTHER_DATABASES.exec(about)?.[0];
    const index = entry.targets.findIndex((it) => it.type === "sql" && !isMysql(it));
    if (database === undefined || index < 0) continue;
    yield {
      code: "sql_dialect",
      place: [...place, "targets", index],
      message: `statements are read as PostgreSQL reads them, and ${database} can find other tables in the same text`,
      cure: /^m[ya]/i.test(database)
        ? "Add `dialect: mysql`"
        : "Limit the tool's database account to the same tables",
    };
  }
}
