// The listed tools with who may call them, a page at a time. `policy who` and the console's Tools both show it.
import type { Kind } from "../call.js";
import { valueAt } from "../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";
import { listedValues, propertiesOf } from "../manifest/arguments/subschemas.js";
import { deniesOf, type Placed, placedGrantsOf, reaches } from "../manifest/context.js";
import type { Listing } from "../manifest/listing.js";
import { keysIn } from "../targets/registry.js";
import { type Claim, claimsOf, type Judge, observedClaims } from "./access.js";
import { isGrant, type Rule } from "./matcher.js";
import { argumentsNaming } from "./reached.js";
import { targetsOf } from "./sample.js";

export interface ToolQuery {
  /** Words that a tool or one of its rules must hold. One may be a `target`. */
  find?: string;
  /** A name, or `server/name`. */
  tool?: string;
  kind?: Kind;
  /** A path, table, host, address or command that the calls must reach. */
  target?: string;
  /** The position of the tool to start at. */
  from?: number;
  /** Asks for that one tool's further rules. */
  fromRule?: number;
}

export interface RuleAccess {
  section: "grants" | "denies";
  /** As written, but without the keys of a grant that do nothing for this tool. */
  rule: JsonObject & { id: string };
  /** Empty for a grant that covers no call to this tool. */
  claims: Claim[];
}

export interface ToolAccess extends Record<"server" | "method" | "name" | "capability" | "owner", string> {
  position: number;
  kind: Kind;
  /** The deny rules that can fire on it, and then its grants. */
  rules: RuleAccess[];
  /** The `fromRule` that goes on. */
  nextRule?: number;
  /** Present if its server only observes: the roles that it enforces for all the same, and what others are told. */
  observed?: { except: string[]; claims: Claim[] };
  /** The arguments that must name the subject's own tenant. */
  tenants: string[];
  /** By pointer, the only values that its schema accepts. */
  enums: Record<string, Json[]>;
}

export interface ToolPage {
  /** How many the manifest lists. */
  listed: number;
  tools: ToolAccess[];
  /** The `from` that goes on. A page ends early, and may be empty, when the search takes long. */
  next?: number;
  target?: string;
  /** Only on the first page. */
  classification?: JsonObject[];
}

const PAGE = { tools: 50, rules: 20, furtherRules: 100, characters: 256 << 10, ms: 1000 };
/** Answers are kept for this long, and no longer, since grants expire. */
const KEEP_MS = 60_000;
const MOST_KEPT = 100_000;

/** `written` is `data.octroi`. */
export function createCatalog(judge: Judge, written: Json): (query: ToolQuery, now: number) => ToolPage {
  const { context } = judge;
  const asWritten = ({ place }: Placed<unknown>) => valueAt(written, place.map(String)) as RuleAccess["rule"];
  const toolTexts = context.tools.map((tool) => textOf(summaryOf(tool)));
  const ruleTexts = new Map(
    [...context.grants, ...context.denies].map((it) => [it, textOf({ ...it.rule, capabilities: [] })]),
  );
  const kept = new Map<string, unknown>();
  let keptSince = 0;
  const keep = <T>(key: unknown[], make: () => T): T => {
    const name = key.join("\n");
    return (kept.has(name) ? kept : kept.set(name, make())).get(name) as T;
  };

  function accessTo(
    position: number,
    query: ToolQuery,
    words: string[],
    now: number,
  ): ToolAccess | undefined {
    const tool = context.tools[position]!;
    const { target, kind, fromRule } = query;
    const others = words.filter((word) => !toolTexts[position]!.includes(word));
    const reached = target === undefined ? undefined : { text: target, writes: kind && kind !== "read" };
    const isReached = !reached || targetsOf(tool).some((it) => argumentsNaming(reached, it).length > 0);
    if (!isReached) return undefined;
    const search = { now, reached };
    const asked = [target, reached?.writes];
    // Tools of one shape are matched by the same rules, whatever their names.
    const shape = keep(["shape", position], () => keep([shapeOf(tool)], () => position));
    const touches = (rule: Rule) =>
      keep([shape, rule.place, asked], () => !judge.find(tool, [rule], search).next().done);
    const isAbout = (rule: Rule) => others.every((word) => ruleTexts.get(rule)!.includes(word));
    const isShown = (rule: Rule) =>
      isGrant(rule) ? isAbout(rule) && (!reached || touches(rule)) : touches(rule);
    const all: Rule[] = [...deniesOf(tool, context), ...placedGrantsOf(tool, context)];
    const observed =
      tool.server.mode === "observe"
        ? {
            except: tool.server.enforce_for,
            claims: keep(["observed", position, asked], () => observedClaims(judge, tool, search)),
          }
        : undefined;
    const isFound =
      (others.length === 0 && (!reached || Boolean(observed?.claims.length))) ||
      all.some((rule) => (isGrant(rule) || others.length > 0) && isAbout(rule) && isShown(rule));
    if (!isFound) return undefined;

    const most = fromRule === undefined ? PAGE.rules : PAGE.furtherRules;
    const shown: number[] = [];
    for (let at = fromRule ?? 0; at < all.length && shown.length <= most; at++)
      if (isShown(all[at]!)) shown.push(at);
    const idle = keysIn("grant").flatMap(([key, type]) => (reaches(tool, type) ? [] : key));
    const rules = shown.slice(0, most).map((at): RuleAccess => {
      const rule = all[at]!;
      const leftOut = ["capabilities", ...(isGrant(rule) ? idle : [])];
      const keys = Object.entries(asWritten(rule)).filter(([key]) => !leftOut.includes(key));
      return {
        section: isGrant(rule) ? "grants" : "denies",
        rule: Object.fromEntries(keys) as RuleAccess["rule"],
        claims: keep(["claims", position, at, asked], () => claimsOf(judge, tool, rule, search)),
      };
    });
    const tenants = tool.entry.targets.flatMap(({ type, from }) => (type === "tenant" ? from : []));
    const enums = Object.fromEntries(enumsIn(tool.schema, ""));
    return { position, ...summaryOf(tool), rules, nextRule: shown[most], observed, tenants, enums };
  }

  /** Whether a word of `find` is a path, table, host or address, and not the name of something in the settings. */
  function isTarget(word: string): boolean {
    const names = ({ rule }: Rule) => [rule.id, rule.roles, rule.subjects].flat().includes(word);
    const isName =
      toolTexts.some((it) => it.includes(word.toLowerCase())) || [...ruleTexts.keys()].some(names);
    return /^[/~]/.test(word) || (/\w[.@: ]/.test(word) && !isName);
  }

  return (query, now) => {
    if (Math.abs(now - keptSince) > KEEP_MS || kept.size > MOST_KEPT) {
      kept.clear();
      keptSince = now;
    }
    const { from = 0, fromRule, find = "", tool: named, kind } = query;
    const typed = [...find.matchAll(/"([^"]+)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
    const target = query.target ?? typed.find((word) => word !== "/" && isTarget(word));
    const words = typed.filter((word) => word !== target).map((word) => word.toLowerCase());
    const page: ToolPage = { listed: context.tools.length, tools: [], target };
    if (from === 0 && fromRule === undefined)
      page.classification = context.classification.map((it) => ({
        ...asWritten(it),
        ...(it.server && { server: it.server }),
      }));
    const end = Math.min(fromRule === undefined ? Infinity : from + 1, page.listed);
    const deadline = performance.now() + PAGE.ms;
    for (let position = from, size = 0; position < end; position++) {
      const isLate = position > from && performance.now() > deadline;
      if (page.tools.length === PAGE.tools || size > PAGE.characters || isLate)
        return { ...page, next: position };
      const { serverName, name, entry } = context.tools[position]!;
      const isAsked =
        [undefined, name, `${serverName}/${name}`].includes(named) && entry.kind === (kind ?? entry.kind);
      const access = isAsked && accessTo(position, { ...query, target }, words, keptSince);
      if (!access) continue;
      page.tools.push(access);
      size += JSON.stringify(access).length;
    }
    return page;
  };
}

function summaryOf({ serverName, server, method, name, entry }: Listing) {
  const { capability, kind, owner = server.owner! } = entry;
  return { server: serverName, method, name, capability, kind, owner };
}

function shapeOf({ serverName, method, name, entry, schema }: Listing): string {
  return JSON.stringify([serverName, method === "tools/call" || name, entry.kind, entry.targets, schema]);
}

function textOf(value: unknown): string {
  if (typeof value === "string") return value.toLowerCase();
  return typeof value === "object" && value !== null ? Object.values(value).map(textOf).join("\n") : "";
}

function enumsIn(schema: Json | undefined, pointer: string): [string, Json[]][] {
  if (!isJsonObject(schema)) return [];
  const listed = listedValues(schema);
  if (listed) return [[pointer, listed]];
  return [...Object.entries(propertiesOf(schema)), ["*", schema.items] as const].flatMap(([name, member]) =>
    enumsIn(member, `${pointer}/${name}`),
  );
}
