// Settings of a server or its SQL tools that weaken its grants.
import { exceeds, type Sensitivity } from "../../call.js";
import type { Problem } from "../../manifest/problem.js";
import { classificationOf, grantsOf, reaches, type SettingsContext } from "../../manifest/context.js";
import { buildClassification, UNCLASSIFIED } from "../../targets/classification.js";
import { fold } from "../../targets/file/segments.js";
import { matchesGlob } from "../../targets/glob.js";

const OTHER_DATABASES = /mysql|mariadb|sqlite|mssql|sql ?server|bigquery|snowflake|clickhouse|duckdb/i;

const isMysql = (target: object) => "dialect" in target && target.dialect === "mysql";

export function* checkServers(context: SettingsContext): Generator<Problem> {
  yield* checkDialects(context);
  yield* checkMaskedFields(context);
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

function* checkDialects(context: SettingsContext): Generator<Problem> {
  for (const tool of context.tools) {
    const { serverName, server, name, entry, place } = tool;
    if (grantsOf(tool, context).length === 0) continue;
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

/** A statement chooses the names in its result, so only classification keeps a masked field from the model. */
function* checkMaskedFields(context: SettingsContext): Generator<Problem> {
  for (const tool of context.tools.filter((it) => it.entry.result?.fields && reaches(it, "sql"))) {
    const classified = buildClassification(classificationOf(tool.serverName, context));
    const granted = grantsOf(tool, context);
    // With no grant, other Rego or observing may let any table through.
    const grants = granted.length > 0 ? granted : [{ tables: ["*"], max_sensitivity: UNCLASSIFIED }];
    for (const [field, level] of Object.entries(tool.entry.result?.fields ?? {})) {
      const isLower = (other: Sensitivity = UNCLASSIFIED) => exceeds(level, other);
      const masked = grants.filter((it) => isLower(it.max_sensitivity)).flatMap((it) => it.tables ?? []);
      if (!masked.some((table) => isLower(classified.ofTable(table)))) continue;
      const isField = (column: string) => masked.some((it) => matchesGlob(fold(`${it}.${field}`), column));
      if ([...classified.columns].some(([column, own]) => isField(column) && !isLower(own))) continue;
      const message = `this masks only a name, so \`select ${field} as other\` returns the value`;
      const cure = `Classify SCHEMA.TABLE.${field} as ${level} under \`columns\`, in each granted table that has it`;
      yield { code: "unclassified_field", place: [...tool.place, "result", "fields", field], message, cure };
    }
  }
}
