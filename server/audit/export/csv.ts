// Decisions for a spreadsheet, oldest first.
import { stringify } from "csv-stringify/sync";
import type { Database } from "../../store/database.js";
import { actorName } from "../admin-events.js";
import type { Filters } from "../search/filters.js";
import { searchDecisions } from "../search/search.js";
import type { Scope } from "../stored.js";
import type { DecisionView } from "../view.js";

const PAGE_ROWS = 500;

const COLUMNS: Record<string, (decision: DecisionView) => string | undefined> = {
  time: (it) => it.time,
  decisionId: (it) => it.decisionId,
  allow: (it) => String(it.allow),
  reason: (it) => it.reasons[0]?.code,
  message: (it) => it.reasons[0]?.message,
  tenant: (it) => it.tenant,
  subject: (it) => it.subject,
  agent: (it) => it.agent,
  session: (it) => it.session,
  server: (it) => it.server,
  tool: (it) => it.tool,
  kind: (it) => it.kind,
  arguments: (it) => JSON.stringify(it.arguments),
  revision: (it) => it.revision,
  caller: (it) => actorName(it.caller),
  approver: (it) => it.approval?.answer?.by,
  outcome: (it) => it.outcome?.status,
  executor: (it) => it.outcome?.executor,
};

// Some spreadsheets trim a cell before they read it, and some start a new one at a semicolon.
const FORMULA_START = /(^|;)(?=[\p{Z}\p{Cf}"]*[=+\-@＝＋－＠])/gu;

function inert(cell = ""): string {
  return cell.replace(/\p{Cc}/gu, " ").replace(FORMULA_START, "$1'");
}

export async function* exportCsv(
  db: Database,
  scope: Scope,
  filters: Filters,
  now: number,
): AsyncGenerator<string, void> {
  const cells = Object.values(COLUMNS);
  const rows = [Object.keys(COLUMNS)];
  let cursor: string | undefined;
  do {
    const page = await searchDecisions(
      db,
      scope,
      { ...filters, order: "asc", limit: PAGE_ROWS, cursor },
      now,
    );
    rows.push(...page.decisions.map((decision) => cells.map((cell) => inert(cell(decision)))));
    yield stringify(rows.splice(0), { record_delimiter: "windows" });
    cursor = page.next;
  } while (cursor);
}
