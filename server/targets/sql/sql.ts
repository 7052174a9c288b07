import { z } from "zod";
import { highestOf } from "../classification.js";
import { targetType } from "../target.js";
import { ColumnFinder } from "./columns.js";
import { facts, noUses } from "./facts.js";
import { sampling } from "./sampling.js";

// Quoted or padded, a name would match no table, and a classification would be lost in silence.
const isPlain = (name: string) => !/["`,]|(?:^|\.)\s|\s(?:\.|$)/.test(name);
const plainName = z.string().refine(isPlain, "write one name, with no quotes and no space around it");
const table = plainName.regex(/^[^.*]+\.(?:[^.*]+|\*)$/, "expected schema.table or schema.*");
const column = plainName.regex(/^[^.*]+\.[^.*]+\.[^.*]+$/, "expected schema.table.column");

export const sql = targetType({
  facts,
  searchedBy: ["tables"],
  shortName: (name) => name.slice(name.indexOf(".") + 1),
  options: {
    dialect: z.enum(["postgres", "mysql"]).default("postgres").describe("`mysql` is also for MariaDB."),
  },
  keys: {
    grant: {
      tables: z.array(table).optional(),
      functions: z
        .array(z.string().min(1, "must not be empty"))
        .optional()
        .describe("SQL functions beyond the everyday ones."),
    },
    classification: { tables: z.array(table).optional(), columns: z.array(column).optional() },
  },
  maxLength: 100_000,
  language: "SQL",
  async prepare({ dialect }, { server, classification }) {
    // PostgreSQL's parser is several megabytes of Wasm, so only settings that need it load it.
    const { describeSql } = await (dialect === "mysql"
      ? import("./mysql/statement.js")
      : import("./postgres/statement.js"));
    return {
      derive(text) {
        const finder = new ColumnFinder(classification.columns);
        const found = describeSql(text, server.default_schema, noUses(finder));
        const ofTables = highestOf(found.tables.map((name) => classification.ofTable(name)));
        const sensitivity = highestOf([ofTables, ...finder.found.values()]);
        const ofColumns = { columns: Object.fromEntries(finder.found), tables_sensitivity: ofTables };
        return { targets: [{ type: "sql", ...found, ...(finder.found.size > 0 && ofColumns), sensitivity }] };
      },
    };
  },
  sampling,
  advice: {
    grantKeys: ["tables"],
    needs({ access, tables, written, unlisted_functions: functions }, { kind }) {
      if (access === "other" || (access === "write" && kind === "read")) return undefined;
      return [
        ...tables.map((value) => ({ key: "tables", value, reads: !written.includes(value) })),
        ...functions.map((value) => ({ key: "functions", value, doubt: "they call unusual SQL functions" })),
      ];
    },
    looks: {
      what: "SQL",
      names: /(?:^|_)sql(?:_\w+)?$/,
      described: /^(?:\w+ ){0,2}sql\b/i,
      inTool: [/^(?:query|queries|statements?)$/, /sql|\b(?:db|postgres|mariadb)\b/],
    },
    draftOptions: (_, { listing }) => ({ ...(/mysql|mariadb/i.test(listing) && { dialect: "mysql" }) }),
    evasion: "SQL can be spelled in many ways",
    wideners: [
      {
        names:
          /^(?:database|db|schema|catalog)(?:_?name)?$|^connection(?:_\w+)?$|^dsn$|^(?:project|branch)_(?:id|ref)$/,
        effect: "run its statement against other tables of the same names",
      },
    ],
  },
});
