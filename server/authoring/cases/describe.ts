// A failed case, for a person at a terminal.
import type { CaseResult } from "./run.js";

const MAX_SHOWN = 500;

export function describeFailure({ file, line, name, call, expect, grant, answer }: CaseResult): string[] {
  const { subject, action, environment } = call;
  const by = (id: string | undefined) => (id === undefined ? "" : ` (grant ${id})`);
  const facts = [
    ["call", [environment?.server, action.name, shortJson(action.arguments)].filter(Boolean).join(" ")],
    ["subject", shortJson(subject)],
    ["expected", `${expect}${by(grant)}`],
    ["answer", `${answer.effect}${by(answer.grant)}`],
    ...answer.reasons.map(({ code, message }) => ["reason", `${code}: ${message}`]),
  ];
  if (answer.reasons[0].code === "observed")
    facts.push([
      "note",
      "this server only observes; add `enforce: true` to test the answer once it enforces",
    ]);
  return [
    `FAIL ${file}, line ${line}${name ? `: ${name}` : ""}`,
    ...facts.map(([label, text]) => `  ${label!.padEnd(8)}  ${text}`),
  ];
}

/** A misspelled tool or argument is denied too, so such a case may pass without testing any rule. */
export function describeDoubt({ file, line, passed, expect, answer }: CaseResult): string[] {
  const { code, message } = answer.reasons[0];
  if (!passed || expect !== "deny" || !["unknown_tool", "invalid_arguments"].includes(code)) return [];
  return [`note: ${file}, line ${line}: no rule was tested (${message}); if that is meant, expect ${code}`];
}

function shortJson(value: unknown): string {
  const text = JSON.stringify(value) ?? "";
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
