// Whether one grant's terms include another's. Where that can't be told from the text, the answer is no.
import { isDeepStrictEqual } from "node:util";
import { RE2JS } from "re2js";
import type { Condition } from "./context.js";

/** Whether the entry `outer` of a grant's list covers all that `inner` does. `key` names the list. */
export function includesEntry(key: string, outer: string, inner: string): boolean {
  if (outer === inner) return true;
  if (key.endsWith("paths")) return includesPath(outer, inner);
  if (key === "commands")
    return outer === "*" || (outer.endsWith(" ...") && `${inner} `.startsWith(outer.slice(0, -3)));
  // A wildcard for hosts stands for https on its usual port only.
  if (key === "hosts" && inner.includes(":") && !outer.includes(":")) return false;
  return matchesGlob(outer, inner);
}

export function includesPath(outer: string, inner: string): boolean {
  const [above, below] = [outer, inner].map((path) => path.split("/").filter(Boolean)) as [
    string[],
    string[],
  ];
  if (above.includes("**")) return matchesGlob(`/${above.join("/").replaceAll("**/", "*")}/*`, `${inner}/`);
  return above.every(
    (segment, index) => index < below.length && below[index] !== "**" && matchesGlob(segment, below[index]!),
  );
}

/** Whether every value that passes `inner` also passes `outer`. */
export function includesCondition(outer: Condition, inner: Condition | undefined): boolean {
  if (!inner || (inner.optional && !outer.optional) || (inner.ignore_case && !outer.ignore_case))
    return false;
  const { in: values, min = -Infinity, max = Infinity } = inner;
  const globs = (test: Condition["glob"]) => [test ?? []].flat();
  const matchesAny = (test: Condition["glob"], value: unknown) =>
    globs(test).some((it) => matchesGlob(it, String(value)));
  const implied = {
    in: () => values?.every((value) => outer.in!.includes(value)),
    not_in: () =>
      outer.not_in!.every((value) => inner.not_in?.includes(value) ?? (values && !values.includes(value))),
    glob: () => [values ?? inner.glob ?? "*"].flat().every((it) => matchesAny(outer.glob, it)),
    not_glob: () => values?.every((value) => !matchesAny(outer.not_glob, value)),
    regex: () => false,
    min: () => values?.every((value) => Number(value) >= outer.min!) ?? min >= outer.min!,
    max: () => values?.every((value) => Number(value) <= outer.max!) ?? max <= outer.max!,
  };
  return (Object.keys(implied) as (keyof typeof implied)[]).every(
    (test) => outer[test] === undefined || isDeepStrictEqual(outer[test], inner[test]) || implied[test](),
  );
}

function matchesGlob(glob: string, text: string): boolean {
  if (!glob.includes("*")) return glob === text;
  return RE2JS.matches(
    glob
      .split("*")
      .map((part) => RE2JS.quote(part))
      .join(".*"),
    text,
  );
}
