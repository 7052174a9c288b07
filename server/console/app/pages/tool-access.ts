// Who may call one tool, as far as the settings tell.
import { type Content, literal, separated, tag } from "../dom.js";
import { plural } from "../format.js";
import { jsonView } from "../parts/json.js";
import { folded } from "../parts/layout.js";
import { mark } from "../parts/marks.js";
import type { Catalog, Tool } from "../shapes.js";

const RULES_SHOWN = 10;

export function whoMayCall({ hasOwnRego }: Catalog, tool: Tool): Content {
  const { grants, denies, observesExcept } = tool;
  const none = hasOwnRego
    ? "No grant has its capability, but the bundle's own Rego may allow it"
    : "Nobody: no grant has its capability";
  return [
    observesExcept && observing(observesExcept),
    grants.length === 0 &&
      tag("div.faint", observesExcept && !hasOwnRego ? "No grant has its capability" : none),
    some(grants, "more grant", (grant) => grantLine(tool, grant)),
    some(denies, "more deny rule", denyLine),
    limits(tool),
  ];
}

function some<Rule>(rules: Rule[], noun: string, draw: (rule: Rule) => Content): Content {
  const rest = rules.slice(RULES_SHOWN);
  return [
    rules.slice(0, RULES_SHOWN).map(draw),
    rest.length > 0 && folded(plural(rest.length, noun), () => rest.map(draw)),
  ];
}

function observing(enforcedFor: string[]): Content {
  const rest =
    enforcedFor.length > 0
      ? ["Only ", separated(enforcedFor.map(literal)), " must have a grant."]
      : "Nobody needs a grant, except for classified data.";
  return tag("div", mark("waiting", "Anyone"), " Its server only observes. ", rest);
}

function tags(names: string[]): Content {
  return names.map((name) => [" ", tag("span.tag", name)]);
}

function grantLine({ idleKeys, neededKeys }: Tool, grant: Tool["grants"][number]): Content {
  const { id, roles, capabilities, description, max_sensitivity = "internal", ...keys } = grant;
  const applying = Object.entries(grant).filter(([key]) => !idleKeys.includes(key));
  const gaps = Object.entries(neededKeys).filter(
    ([, needed]) => !needed.some((key) => (keys[key] as unknown[] | undefined)?.length),
  );
  const summary = [
    separated(roles.map(literal)),
    tag("span.faint", " by ", literal(id)),
    tags([
      ...Object.keys(keys).filter((key) => !idleKeys.includes(key)),
      `up to ${max_sensitivity as string}`,
    ]),
    gaps.map(([noun, [key]]) => [" ", mark("bad", `Has no ${key}, so covers no call with ${noun}`)]),
  ];
  return folded(summary, () => jsonView(Object.fromEntries(applying)));
}

function denyLine(rule: Tool["denies"][number]): Content {
  const {
    id,
    description,
    servers,
    capabilities,
    kinds,
    approval,
    roles,
    subjects,
    except_roles,
    ...conditions
  } = rule;
  const names = (before: string, list: unknown): Content =>
    Array.isArray(list) && list.length > 0 && [before, separated((list as string[]).map(literal))];
  const summary = [
    approval ? mark("waiting", "Needs approval") : mark("bad", "Denied"),
    roles || subjects ? [names(" for ", roles), names(" for the subjects ", subjects)] : " for everyone",
    names(" but ", except_roles),
    tag("span.faint", " by ", literal(id)),
    tags(Object.keys(conditions)),
  ];
  return folded(summary, () => jsonView(rule));
}

function limits({ targets, enums }: Tool): Content {
  const tenants = targets.filter(({ type }) => type === "tenant");
  const values = Object.entries(enums).map(([pointer, allowed]) => [
    literal(pointer),
    " must be ",
    separated(
      allowed.slice(0, RULES_SHOWN).map((value) => literal(JSON.stringify(value))),
      " or ",
    ),
    allowed.length > RULES_SHOWN && ` or one of ${allowed.length - RULES_SHOWN} more`,
  ]);
  const all = [...tenants.map(({ from }) => [literal(from), " must be the subject's own tenant"]), ...values];
  return all.map((limit) => tag("div.faint", limit));
}
