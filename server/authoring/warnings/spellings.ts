// Conditions compare text, and a tool may take another spelling for the same thing.
import { parsePointer } from "../../json/pointer.js";
import { hasType, listedValues } from "../../manifest/arguments/subschemas.js";
import type { Listing } from "../../manifest/listing.js";
import type { Problem } from "../../manifest/problem.js";
import {
  type Condition,
  conditionOn,
  approvesEachCall,
  grantsOf,
  namesSame,
  quoted,
  type SettingsContext,
} from "../../manifest/context.js";
import { adviceFor } from "../../targets/registry.js";
import { nameOf, wordsOf } from "./reaching.js";
import { argumentNames, valueSchemas } from "./schemas.js";
import { reachingArgumentsOf } from "./untargeted.js";

type Weakness = { why: string; cure: string } | undefined;

const LIST_ALLOWED = "List what is allowed, with `in` on the grant";

const OWNER = /^(?:owner|org|organi[sz]ation)$/;
/** A pattern whose wildcards all come after the host. */
const FIXED_HOST = /^\^?https?:\/\/(?:[\w:-]|\\?\.)+\//;

export function* checkSpellings(context: SettingsContext): Generator<Problem> {
  const rules = [...context.grants.filter(({ rule }) => !rule.approval), ...context.denies];
  for (const { rule, place, tools } of rules) {
    for (const [pointer, condition] of Object.entries(rule.when ?? {})) {
      const isDeny = place.at(-2) === "denies";
      const allowed = admitted(condition, isDeny);
      const weakness = tools
        .filter((tool) => takesAnyText(tool, pointer))
        .map((tool) => {
          if (allowed) return isDeny ? undefined : weakPattern(condition, pointer, tool);
          const isListed = grantsOf(tool, context).every(
            (it) => approvesEachCall(it) || conditionOn(it, pointer)?.in,
          );
          return isListed ? undefined : weakExclusion(condition, pointer, tool);
        })
        .find(Boolean);
      if (!weakness) continue;
      const message = `a call can get past this condition, because ${weakness.why}`;
      yield { code: "weak_condition", place: [...place, "when", pointer], message, cure: weakness.cure };
    }
  }
}

/** Whether the condition says what may pass, and not only what may not. */
function admitted(condition: Condition, isDeny: boolean): boolean {
  const matches = (condition.in ?? condition.glob ?? condition.regex) !== undefined;
  return isDeny ? !matches : matches || (condition.not_in ?? condition.not_glob) === undefined;
}

function weakPattern(condition: Condition, pointer: string, tool: Listing): Weakness {
  const globs = [condition.glob ?? []].flat().filter((glob) => glob !== "*");
  const open = [...globs.filter((glob) => glob.includes("*")), ...openRegex(condition)];
  if (open.length === 0 || condition.in || targetTypeAt(pointer, tool)) return undefined;
  const type = likelyTypeAt(pointer, tool);
  if (type === "url" && open.every((pattern) => FIXED_HOST.test(pattern))) return undefined;
  if (type === "file" && [condition.not_glob].flat().includes("*..*")) return undefined;
  if (type) return asTarget(type);
  const name = lastName(pointer);
  const loose = globs.find((glob) => runsIntoName(glob, name, tool));
  if (loose) {
    const why = `anyone can register another name that ${quoted(loose)} matches`;
    return { why, cure: "Put a / or a dot between the name and the *, or use `in`" };
  }
  if (!/^(?:q|query|jql|cql)$/.test(name)) return undefined;
  const cure = "Limit the server's own account, or ask for approval";
  return { why: "the rest of a search can widen it, as OR does", cure };
}

function weakExclusion(condition: Condition, pointer: string, tool: Listing): Weakness {
  const targeted = targetTypeAt(pointer, tool);
  const type = targeted ?? likelyTypeAt(pointer, tool);
  const values = [condition.in, condition.not_in, condition.glob, condition.not_glob, condition.regex];
  const texts = values.flat().filter((value) => typeof value === "string");
  const anyCase = condition.ignore_case !== false;
  if (type === "file" && targeted && anyCase && !texts.some((it) => lacksFolder(it, texts))) return undefined;
  const advice = type && adviceFor(type);
  if (advice && !targeted) return asTarget(type);
  if (advice) {
    const narrower = `narrower ${advice.grantKeys[0]} on the grant`;
    return { why: advice.evasion, cure: `Use ${advice.forbidWith ?? narrower}` };
  }

  const name = lastName(pointer);
  const about = wordsOf(`${tool.serverName} ${tool.name} ${tool.entry.capability}`);
  const isKubernetes = /\b(?:k8s|kube)/.test(about);
  if (/^(?:kind|resources?(?:_type|_kind)?)$/.test(name) && isKubernetes)
    return { why: "Kubernetes reads secret, Secrets and pods,secrets alike", cure: LIST_ALLOWED };
  if (name === "namespace" && isKubernetes && !texts.includes(""))
    return { why: "an empty or missing namespace can mean all of them, or the default", cure: LIST_ALLOWED };
  if (/^(?:\w+_)?branch$|^ref$/.test(name) && !texts.some((it) => /^\*|^\.\*|heads\//.test(it)))
    return { why: "git also knows a branch as refs/heads/NAME", cure: LIST_ALLOWED };
  if (/^(?:owner|org|organi[sz]ation|repo|repository|host|hostname|domain)$/.test(name) && !anyCase)
    return { why: "such a name means the same in any letter case", cure: "Remove `ignore_case: false`" };
}

/** As `acme*` matches `acme-fan/x`, and `*acme.example` matches `notacme.example`. */
function runsIntoName(glob: string, name: string, { schema }: Listing): boolean {
  if (/^(?:host|hostname|domain)$/.test(name)) return /^\*\w|\*$/.test(glob);
  const holdsOwner = /^repo(?:sitory)?$/.test(name) && !argumentNames([schema])?.some((it) => OWNER.test(it));
  return (holdsOwner || OWNER.test(name)) && /^[\w.-]+\*/.test(glob);
}

function asTarget(type: string): Weakness {
  const advice = adviceFor(type)!;
  const cure = `Make the argument a target of type ${type}, and list ${advice.grantKeys[0]} in the grant`;
  return { why: advice.evasion, cure };
}

function openRegex({ regex }: Condition): string[] {
  return regex !== undefined && /(?<!\\)\.[*+]/.test(regex) ? [regex] : [];
}

/** `/a/*` leaves out `/a` itself, which a tool can list, search or move. */
function lacksFolder(glob: string, all: string[]): boolean {
  return glob.endsWith("/*") && !all.includes(glob.slice(0, -2));
}

function takesAnyText({ schema }: Listing, pointer: string): boolean {
  return valueSchemas(schema, parsePointer(pointer)).some((it) => hasType(it, "string") && !listedValues(it));
}

function targetTypeAt(pointer: string, { entry }: Listing): string | undefined {
  return entry.targets.find(({ from }) => namesSame(from, pointer))?.type;
}

function likelyTypeAt(pointer: string, tool: Listing): string | undefined {
  return reachingArgumentsOf(tool).find((it) => namesSame(it.pointer, pointer))?.type;
}

function lastName(pointer: string): string {
  return nameOf(parsePointer(pointer).findLast((key) => key !== "*") ?? "");
}
