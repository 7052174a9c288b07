import type { Claim } from "../../../analysis/access.js";
import type { RuleAccess, ToolAccess, ToolQuery } from "../../../analysis/catalog.js";
import { listTools, stopListing } from "../../../analysis/list-tools.js";
import { loadFolder } from "../../../authoring/check.js";
import type { Revision } from "../../../control/revision.js";
import { OctroiError } from "../../../errors.js";
import { isJsonObject, type Json } from "../../../json/value.js";
import { type Output, print, printWarnings } from "../../output.js";

const ANSWERS = {
  allow: "may",
  confirm: "may, if the person confirms",
  approval: "may, with approval",
  deny: "may not",
};
const NOT_TERMS = ["id", "description", "roles", "subjects"];
const ENTRIES_SHOWN = 5;

export async function whoMay(folder: string, { json, ...query }: ToolQuery & Output): Promise<void> {
  const { revision } = await loadFolder(folder, { regoTests: false });
  revision.release();
  const isNamed = ({ server, name }: { server: string; name: string }) =>
    [undefined, name, `${server}/${name}`].includes(query.tool);
  if (!revision.manifest?.entries.some(isNamed))
    throw new OctroiError(
      "unknown_server",
      `${folder} lists no tool${query.tool ? ` named ${query.tool}` : "s"}`,
    );
  if (revision.hasOwnRego)
    printWarnings([
      "the folder's own Rego decided each call below, but may allow or deny others that no rule names",
    ]);
  const tools = await allTools(revision, query).finally(stopListing);
  print({ json }, { tools }, () =>
    tools.length > 0 ? tools.flatMap(describeTool).slice(1) : "Nobody: no grant covers such a call.",
  );
}

async function allTools(revision: Revision, query: ToolQuery): Promise<ToolAccess[]> {
  const now = Date.now();
  const tools: ToolAccess[] = [];
  for (let from: number | undefined = 0; from !== undefined;) {
    const page = await listTools(revision, { ...query, from }, now);
    tools.push(...page.tools);
    from = page.next;
  }
  for (const tool of tools) {
    while (tool.nextRule !== undefined) {
      const [more] = (
        await listTools(revision, { ...query, from: tool.position, fromRule: tool.nextRule }, now)
      ).tools;
      tool.rules.push(...(more?.rules ?? []));
      tool.nextRule = more?.nextRule;
    }
  }
  return tools;
}

function describeTool({ server, name, kind, rules, observed }: ToolAccess): string[] {
  const inSection = (section: string) => rules.filter((it) => it.section === section).flatMap(describeRule);
  const except = observed?.except.length ? ` but ${observed.except.join(", ")}` : "";
  const allowing = [
    ...(observed?.claims ?? []).flatMap((claim) => [
      `anyone${except} ${ANSWERS[claim.answer]}, since the server only observes`,
      describeCall(claim),
    ]),
    ...inSection("grants"),
  ];
  const lines = [...(allowing.length > 0 ? allowing : ["nobody: it has no grant"]), ...inSection("denies")];
  return ["", `${server}/${name} (${kind})`, ...lines.map((line) => `  ${line}`)];
}

function describeRule({ section, rule, claims }: RuleAccess): string[] {
  const terms = Object.entries(rule).flatMap(([key, value]) =>
    NOT_TERMS.includes(key) ? [] : `  ${key}: ${describeValue(value)}`,
  );
  if (claims.length === 0) return [`the grant ${rule.id} covers no call to it`, ...terms];
  return claims.flatMap((claim) => {
    const { roles, subjects, answer, grant, reason } = claim;
    const who = `${roles.join(", ") || "everyone"}${subjects ? ` (only ${subjects.join(", ")})` : ""}`;
    const heading =
      section === "denies"
        ? `the rule ${rule.id} ${rule.approval ? "asks approval of" : "denies"} ${who}`
        : `${who} ${ANSWERS[answer]}, ${answer === "deny" ? "despite" : "by"} the grant ${rule.id}`;
    const isOverruled = section === "grants" && (answer === "deny" || grant !== rule.id);
    return [heading, ...terms, describeCall(claim), ...(isOverruled ? [`  answer: ${reason.message}`] : [])];
  });
}

function describeValue(value: Json): string {
  if (isJsonObject(value))
    return `{ ${Object.entries(value)
      .map(([key, it]) => `${key}: ${describeValue(it)}`)
      .join(", ")} }`;
  if (!Array.isArray(value)) return String(value);
  const rest = value.length > ENTRIES_SHOWN ? [`and ${value.length - ENTRIES_SHOWN} more`] : [];
  return `[${[...value.slice(0, ENTRIES_SHOWN).map(describeValue), ...rest].join(", ")}]`;
}

function describeCall({ call: { action, environment }, time }: Claim): string {
  const where = [
    environment?.cwd && `in ${environment.cwd}`,
    environment?.sandbox && "in a sandbox",
    time && `at ${time}`,
  ];
  return `  for example: ${[action.name, JSON.stringify(action.arguments), ...where].filter(Boolean).join(" ")}`;
}
