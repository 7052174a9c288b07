// Whether one condition includes another. Where that can't be told from the text, the answer is no.
import { isDeepStrictEqual } from "node:util";
import { matchesGlob } from "../../targets/glob.js";
import type { Condition } from "../../manifest/context.js";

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
