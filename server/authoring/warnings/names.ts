// A rule with a misspelled role or subject never applies.
import type { DocumentPlace, Problem } from "../../manifest/problem.js";
import { type SettingsContext, quoted } from "../../manifest/context.js";

interface Name {
  text: string;
  place: DocumentPlace;
}

export function* checkNames({ settings, grants, denies }: SettingsContext): Generator<Problem> {
  const restricted = [
    ...denies.flatMap(({ rule, place }) => [
      ...namesAt(rule.roles, [...place, "roles"]),
      ...namesAt(rule.except_roles, [...place, "except_roles"]),
    ]),
    ...Object.entries(settings.servers ?? {}).flatMap(([name, server]) =>
      namesAt(server.enforce_for, ["servers", name, "enforce_for"]),
    ),
  ];
  const granted = grants.flatMap(({ rule, place }) => namesAt(rule.roles, [...place, "roles"]));
  const subjects = [...grants, ...denies].flatMap(({ rule, place }) =>
    namesAt(rule.subjects, [...place, "subjects"]),
  );
  const approvers = [...grants, ...denies].flatMap(({ rule, place }) =>
    namesAt(rule.approval?.roles, [...place, "approval", "roles"]),
  );

  for (const { text, place } of [...restricted, ...granted, ...subjects, ...approvers]) {
    if (!text.includes("*")) continue;
    const cure = place.includes("subjects")
      ? "List each subject, or give them a role and name that"
      : `List each role${place.at(-4) === "denies" && place.at(-2) === "roles" ? ", or leave `roles` out to mean everyone" : ""}`;
    yield {
      code: "literal_wildcard",
      place,
      message: `* is no wildcard here, so ${quoted(text)} matches only itself`,
      cure,
    };
  }

  const roles = new Set(granted.map(({ text }) => text));
  const spellings = [...roles].map((role) => ({ role, lower: role.toLowerCase(), plain: simplified(role) }));
  for (const { text, place } of restricted) {
    if (roles.has(text) || text.includes("*")) continue;
    // Only a deny rule's own roles match in any letter case.
    if (place.at(-2) === "roles" && spellings.some((it) => it.lower === text.toLowerCase())) continue;
    const plain = simplified(text);
    const meant = spellings.find((it) => isNearMiss(plain, it.plain))?.role;
    if (meant === undefined) continue;
    const message = `no grant has the role ${quoted(text)}, but one has ${quoted(meant)}`;
    yield {
      code: "similar_role",
      place,
      message,
      cure: `Write ${quoted(meant)} if that is the role you mean`,
    };
  }
}

function namesAt(texts: string[] | undefined, place: DocumentPlace): Name[] {
  return (texts ?? []).map((text, index) => ({ text, place: [...place, index] }));
}

/** In lower case and the singular, with one hyphen between words. */
function simplified(role: string): string {
  const words = role
    .normalize("NFKC")
    .toLowerCase()
    .split(/[\s_.:/-]+/)
    .filter(Boolean);
  return words
    .join("-")
    .replace(/ies$/, "y")
    .replace(/(?<=\w\w)s$/, "");
}

/** Whether the two differ by at most one slip of the keyboard. */
function isNearMiss(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 2) return false;
  if (a.replaceAll("-", "") === b.replaceAll("-", "")) return true;
  const shortest = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < shortest && a[start] === b[start]) start++;
  while (start + end < shortest && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [left, right] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  const isSwap = left.length === 2 && right === left[1]! + left[0]!;
  if (!isSwap && (left.length > 1 || right.length > 1)) return false;
  // Roles often come in series: tier1 and tier2, team-a and team-b, sales-eu and sales-ru.
  const wordLength = (text: string) => text.split("-")[text.slice(0, start).split("-").length - 1]!.length;
  return !/\d/.test(left + right) && Math.max(wordLength(a), wordLength(b)) > 3;
}
