// Puts one part of a call to the pack, and gives it a mark for each rule that it fails. A set of marks is a bigint.
import { type Call, exceeds, type Sandbox } from "../call.js";
import { addedBy } from "../decision/input.js";
import { unreadWords } from "../decision/observe.js";
import { namesSame, type SettingsContext } from "../manifest/context.js";
import type { Listing } from "../manifest/listing.js";
import type { Admitted, Manifest } from "../manifest/manifest.js";
import { buildInput } from "../policy-input.js";
import { highestOf, UNCLASSIFIED } from "../targets/classification.js";
import type { Axis } from "./axes.js";
import { type Aspect, isGrant, type Matcher, type Rule } from "./matcher.js";
import { type Choice, type Origin, type Sample, sampleOf } from "./sample.js";

export interface Version {
  context: SettingsContext;
  manifest: Manifest;
}

/** One version of the settings, with its listing of the tool and the rules to tell apart. */
export interface Side extends Version {
  matcher: Matcher;
  tool: Listing;
  rules: Rule[];
}

export interface Marker {
  /** If no version takes the call, the code of the refusal. */
  mark(axis: Axis, choice: Choice): bigint | string;
  /** Whether a call with these marks can still match a rule in focus. */
  isWanted(marks: bigint): boolean;
  mayBeGranted(marks: bigint): boolean;
  /** Whether a call may be let through with no grant. */
  observes: boolean;
  /** How many choices it has marked. */
  tries(): number;
  /** The rules that a call with these marks matches. */
  matching(marks: bigint): Rule[];
  /** Whether some value has matched this part of a rule, and another has failed it. */
  hasBothOutcomes(part: string): boolean;
}

/** The reasons that observe mode treats alike. */
const NOT_FOR_THE_CALL = /^no_grant$|_denied$/;

/** The code of the refusal, if there is one. A server that observes takes an unlisted tool as it is. */
export function admit({ manifest }: Version, call: Call): Partial<Admitted> | string {
  const admission = manifest.admit(call);
  if (admission.admitted) return admission;
  const { code } = admission.reason;
  return code === "unknown_tool" && manifest.observes(call.environment?.server, call.subject.roles!)
    ? {}
    : code;
}

/** An exempt grant asks only whether the repository is trusted, and one that requires a sandbox only the rest. */
function sandboxSeenBy(kind: string | undefined, { sandbox }: Origin): Sandbox | undefined {
  const { untrustedRepository, ...rest } = sandbox ?? {};
  return kind === "exempt" ? (untrustedRepository && { untrustedRepository }) || undefined : sandbox && rest;
}

export function createMarker(sides: Side[], origin: Origin, focus?: ReadonlySet<Rule>): Marker {
  const bits = new Map<string, bigint>();
  const bit = (name: string) => bits.get(name) ?? bits.set(name, 1n << BigInt(bits.size)).get(name)!;
  const rules = sides.flatMap((side) => side.rules);
  const fails = new Map(rules.map((rule, index) => [rule, bit(String(index))]));
  const failing = (some: Rule[]) => some.reduce((marks, rule) => marks | fails.get(rule)!, 0n);
  const [grantsFail, focusFails] = [
    failing(rules.filter(isGrant)),
    failing(rules.filter((it) => focus?.has(it))),
  ];
  // Where a server observes, a call needs no grant, and the answer depends on why each grant fails.
  const observes = sides.some(({ manifest, tool }) =>
    manifest.observes(tool.serverName, origin.subject.roles!),
  );
  const [matched, failed] = [new Set<string>(), new Set<string>()];
  let tries = 0;

  function markSide(side: Side, axis: Axis, { call, facts }: Sample, admitted: Partial<Admitted>): bigint {
    const targets = (admitted.targets ?? []).filter(
      ({ from, type }) =>
        namesSame(from, axis.pointer ?? "") && (type !== "command" || axis.aspects.includes("command")),
    );
    const level =
      targets.length > 0 ? highestOf(targets.map((it) => it.sensitivity ?? UNCLASSIFIED)) : "public";
    // The input holds only what bears on the aspect, so that nothing else can fail it, and answers can be reused.
    function inputFor(aspect: Aspect, { rule }: Rule) {
      const sandbox =
        aspect === "command" && "sandbox" in rule ? sandboxSeenBy(rule.sandbox, origin) : undefined;
      const environment = {
        server: sandbox && side.tool.serverName,
        home: origin.home,
        sandbox,
        canConfirm: true,
      };
      const judged =
        aspect === "command" || aspect === "targets"
          ? { targets, sensitivity: level, kind: admitted.entry?.kind }
          : {
              arguments: admitted.arguments ?? call.action.arguments,
              sensitivity: call.resource?.sensitivity ?? "public",
            };
      const bare = { subject: { ...call.subject, roles: [] }, action: { method: "", name: "" }, environment };
      return buildInput(bare, { ...addedBy(undefined, facts), ...judged });
    }
    const traits = [
      targets.length > 0,
      targets.some(({ unreadable }) => unreadable),
      call.environment?.canConfirm,
      observes && exceeds(level, UNCLASSIFIED),
      observes && targets.some((it) => (it.protected_by as string[] | undefined)?.length),
      observes &&
        !admitted.entry &&
        unreadWords(call).some((word) => side.manifest.isClassified(word, call.environment)),
    ];
    let marks = traits.reduce(
      (all, has, trait) => (has ? all | bit(`trait ${sides.indexOf(side)} ${trait}`) : all),
      0n,
    );
    for (const rule of side.rules) {
      const fail = fails.get(rule)!;
      for (const aspect of axis.aspects) {
        const part = side.matcher.partOf(rule, aspect);
        if (part === undefined) continue;
        const objection = side.matcher.objection(part, inputFor(aspect, rule));
        (objection === undefined ? matched : failed).add(part);
        if (objection === undefined) continue;
        // These change the answer, but the grant still covers the call.
        if (objection === "confirm_required" || aspect.startsWith("sum")) marks |= bit(`${fail} ${aspect}`);
        else marks |= observes && NOT_FOR_THE_CALL.test(objection) ? fail | bit(`${fail} waived`) : fail;
      }
    }
    return marks;
  }

  return {
    matching: (marks) => rules.filter((rule) => !(marks & fails.get(rule)!)),
    hasBothOutcomes: (part) => matched.has(part) && failed.has(part),
    isWanted: (marks) => !focus || observes || (marks & focusFails) !== focusFails,
    observes,
    tries: () => tries,
    mayBeGranted: (marks) => (marks & grantsFail) !== grantsFail,
    mark(axis, choice) {
      tries++;
      const sample = sampleOf(origin, choice);
      const admissions = sides.map((side) => admit(side, sample.call));
      if (admissions.every((it) => typeof it === "string"))
        return admissions.find((it) => it !== "unknown_tool") ?? "unknown_tool";
      return admissions.reduce((marks, admitted, index) => {
        if (typeof admitted !== "string") return marks | markSide(sides[index]!, axis, sample, admitted);
        return axis.pointer ? marks | failing(sides[index]!.rules) | bit(`refused ${index}`) : marks;
      }, 0n);
    },
  };
}
