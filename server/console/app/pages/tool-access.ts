// Who may call one tool. The service works that out, and gives a call for each claim.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, sentence } from "../api.js";
import { type Content, group, literal, separated, tag } from "../dom.js";
import { plural } from "../format.js";
import { button } from "../parts/controls.js";
import { jsonView } from "../parts/json.js";
import { folded } from "../parts/layout.js";
import { effectMark, mark } from "../parts/marks.js";
import type { Catalog, Claim, RuleAccess, Tool } from "../shapes.js";

const VALUES_SHOWN = 10;

export function WhoMayCall({ catalog, tool, find }: { catalog: Catalog; tool: Tool; find: string }): VNode {
  const [further, setFurther] = useState<Tool[]>([]);
  const [failure, setFailure] = useState<string>();
  const { nextRule } = further.at(-1) ?? tool;
  async function showMore(): Promise<void> {
    const query = { find, from: String(tool.position), fromRule: String(nextRule) };
    const { revision, tools } = await get<Catalog>("/v1/tools", query);
    if (revision !== catalog.revision) throw new Error("another bundle is active now");
    setFurther([...further, tools[0] ?? { ...tool, rules: [], nextRule: undefined }]);
    setFailure(undefined);
  }
  const rules = [tool, ...further].flatMap((it) => it.rules);
  const grants = rules.filter(({ section }) => section === "grants");
  const none = catalog.hasOwnRego ? "No grant, but the bundle's own Rego may allow it" : "Nobody: no grant";
  return group(
    tool.observed && observing(tool.observed),
    grants.length === 0 && nextRule === undefined && !tool.observed && tag("div.faint", none),
    grants.map(grantLines),
    rules.filter(({ section }) => section === "denies").map(denyLine),
    nextRule !== undefined &&
      button("Show more rules", () => void showMore().catch((error) => setFailure(sentence(error)))),
    failure && mark("bad", failure),
    limits(tool),
  );
}

function observing({ except, claims }: NonNullable<Tool["observed"]>): Content {
  const rest =
    except.length > 0
      ? ["Only ", separated(except.map(literal)), " must have a grant."]
      : "Nobody needs a grant, except for classified data.";
  const summary = [mark("waiting", "Anyone"), " Its server only observes. ", rest];
  return claims.map((claim) => folded(summary, () => example(claim)));
}

function names(before: string, list: unknown): Content {
  return Array.isArray(list) && list.length > 0 && [before, separated((list as string[]).map(literal))];
}

function byRule({ id }: RuleAccess["rule"], tags: string[]): Content {
  return [tag("span.faint", " by ", literal(id)), tags.map((name) => [" ", tag("span.tag", name)])];
}

function example({ call, answer, reason, time }: Claim): Content {
  return [
    tag("p", "For example", time && ` at ${time}`, ": ", effectMark(answer), " ", reason.message),
    jsonView(call),
  ];
}

function grantLines({ rule, claims }: RuleAccess): Content {
  const { id, roles, subjects, description, max_sensitivity = "internal", ...terms } = rule;
  const source = byRule(rule, [...Object.keys(terms), `up to ${max_sensitivity as string}`]);
  if (claims.length === 0)
    return folded([mark("bad", "Covers no call"), names(" for ", roles), source], () => jsonView(rule));
  return claims.map((claim) =>
    folded(
      [effectMark(claim.answer), names(" for ", claim.roles), names(", only ", claim.subjects), source],
      () => [jsonView(rule), example(claim)],
    ),
  );
}

function denyLine({ rule, claims }: RuleAccess): Content {
  const { id, description, servers, kinds, approval, roles, subjects, except_roles, ...conditions } = rule;
  const tags = Object.keys(conditions);
  const label = approval ? "Needs approval" : "Denied";
  const summary = [
    mark(approval ? "waiting" : "bad", tags.length > 0 ? `${label} in some calls` : label),
    roles || subjects ? [names(" for ", roles), names(" for the subjects ", subjects)] : " for everyone",
    names(" but ", except_roles),
    byRule(rule, tags),
  ];
  return folded(summary, () => [jsonView(rule), claims.slice(0, 1).map(example)]);
}

function limits({ tenants, enums }: Tool): Content {
  const values = Object.entries(enums).map(([pointer, allowed]) => {
    const listed = () =>
      separated(
        allowed.map((value) => literal(JSON.stringify(value))),
        " or ",
      );
    return allowed.length > VALUES_SHOWN
      ? folded([literal(pointer), ` must be one of ${plural(allowed.length, "value")}`], listed)
      : [literal(pointer), " must be ", listed()];
  });
  const all = [...tenants.map((from) => [literal(from), " must be the subject's own tenant"]), ...values];
  return all.map((limit) => tag("div.faint", limit));
}
