import { NAME, type Sampling } from "../sampling.js";

export const sampling: Sampling<{ dialect: string }> = {
  unlisted: [`SELECT 1 FROM ${NAME}.${NAME}`, "SELECT 1", `DROP TABLE ${NAME}`],
  patterns(entry, key, { dialect }) {
    const quote = dialect === "mysql" ? "`" : '"';
    const names = entry
      .split(".")
      .map((name) => (name === "*" ? NAME : /^[a-z_][a-z\d_]*$/.test(name) ? name : quote + name + quote));
    if (key === "functions") return [[`SELECT ${names.join(".")}()`]];
    const table = names.slice(0, 2).join(".");
    if (key === "columns") return [[`SELECT * FROM ${table}`], [`SELECT ${table}.${names[2]} FROM ${table}`]];
    return ["SELECT 1", "SELECT *", "DELETE"].map((start) => [`${start} FROM ${table}`]);
  },
  join: (first, second) =>
    second.startsWith("SELECT") && !first.startsWith("DROP")
      ? `${first} ${first.includes(" WHERE ") ? "AND" : "WHERE"} EXISTS (${second})`
      : undefined,
};
