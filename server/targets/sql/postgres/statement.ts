import { hasSqlDetails, loadModule, parseSync, type ParseResult } from "libpg-query";
import { describeStatement } from "./tree.js";
import { noUses, type SqlFacts } from "../facts.js";
import { InvalidTarget } from "../../target.js";

await loadModule();

/** What one statement does, by PostgreSQL's own parser. Importing this module loads that parser. */
export function describeSql(text: string, defaultSchema: string, uses = noUses()): SqlFacts {
  if (text.includes("\0") || !text.isWellFormed()) throw new InvalidTarget("holds a NUL or broken Unicode");
  const { stmts = [] } = text === "" ? {} : parse(text);
  if (stmts.length !== 1) throw new InvalidTarget("must hold exactly one SQL statement");
  return describeStatement(stmts[0]!.stmt!, defaultSchema, uses);
}

function parse(text: string): ParseResult {
  try {
    return parseSync(text);
  } catch (error) {
    if (!hasSqlDetails(error)) throw error;
    // The parser's own message quotes the statement, which may be secret.
    const [cause] = error.message.split(/ at or near |["']/);
    const position = error.sqlDetails!.cursorPosition + 1;
    throw new InvalidTarget(`is not valid PostgreSQL: ${cause!.trim()} (character ${position})`);
  }
}
