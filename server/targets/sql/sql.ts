import { z } from "zod";
import { highest, UNCLASSIFIED } from "../classification.js";
import { targetType } from "../target.js";

// Quoted or padded, a name would match no table, and a classification would be lost in silence.
export const table = z
  .string()
  .regex(/^[^.*]+\.(?:[^.*]+|\*)$/, "expected schema.table or schema.*")
  .refine(
    (name) => !/["`,]|(?:^|\.)\s|\s(?:\.|$)/.test(name),
    "write one name, with no quotes and no space around it",
  );

export const sql = targetType({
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
  },
  // The parser runs on the main thread.
  maxLength: 100_000,
  language: "SQL",
  async prepare({ dialect }, { server, classification }) {
    // PostgreSQL's parser is several megabytes of Wasm, so only settings that need it load it.
    const { describeSql } = await (dialect === "mysql"
      ? import("./mysql/statement.js")
      : import("./postgres/statement.js"));
    return {
      derive(text) {
        const facts = describeSql(text, server.default_schema);
        const levels = facts.tables.map((name) => classification.ofTable(name));
        const sensitivity = levels.reduce(highest, levels[0] ?? UNCLASSIFIED);
        return { targets: [{ type: "sql", ...facts, sensitivity }] };
      },
    };
  },
});
