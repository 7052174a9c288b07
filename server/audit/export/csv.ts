// Decisions for a spreadsheet.
import { stringify } from "csv-stringify/sync";
import { actorName } from "../admin-events.js";
import { approverOf, type DecisionView } from "../view.js";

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
  approver: approverOf,
  outcome: (it) => it.outcome?.status,
  executor: (it) => it.outcome?.executor,
};

// Some spreadsheets trim a cell before they read it, and some start a new one at a semicolon.
const FORMULA_START = /(^|;)(?=[\p{Z}\p{Cf}"]*[=+\-@＝＋－＠])/gu;

function inert(cell = ""): string {
  return cell.replace(/\p{Cc}/gu, " ").replace(FORMULA_START, "$1'");
}

export const CSV_HEADINGS = stringify([Object.keys(COLUMNS)], { record_delimiter: "windows" });

export function csvLines(decisions: DecisionView[]): string {
  const rows = decisions.map((decision) => Object.values(COLUMNS).map((cell) => inert(cell(decision))));
  return stringify(rows, { record_delimiter: "windows" });
}
