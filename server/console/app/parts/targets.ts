// What the service read out of a call's arguments: files, hosts, tables, recipients and programs.
import { type Content, literal, separated, tag } from "../dom.js";
import { plural } from "../format.js";
import type { Decision } from "../shapes.js";
import { card } from "./layout.js";
import { mark } from "./marks.js";
import { table } from "./table.js";

type Text = "type" | "from" | "word" | "sensitivity" | "access" | "fault";
type Name = "glob" | "path" | "url" | "address" | "tenant" | "program";
type Target = Partial<
  Record<Text | Name, string> &
    Record<"args" | "tables", string[]> &
    Record<"recursive" | "unreadable", boolean>
>;

const SHOWN = 50;

export function targetsCard(input: Decision["input"]): Content {
  // Through OPA's API, a caller writes the whole input.
  const targets = (Array.isArray(input?.targets) ? input.targets : []) as Target[];
  if (targets.length === 0) return undefined;
  const rows = table([...targets.slice(0, SHOWN).entries()], {
    name: "targets",
    keyOf: ([index]) => String(index),
    columns: {
      Type: ([, { type, access }]) => [literal(type), access && ` ${access}`],
      Target: ([, target]) => describe(target),
      From: ([, { word, from }]) => literal(word ?? from),
    },
    whenEmpty: undefined,
  });
  const rest = targets.length - SHOWN;
  return card("Targets", [
    rows,
    rest > 0 && tag("footer.faint", `And ${plural(rest, "more target")}, in the input.`),
  ]);
}

function describe(target: Target): Content {
  const { path, glob, url, address, tenant, program, args = [], tables, fault } = target;
  const words = program === undefined ? undefined : [program, ...args];
  // Any other type of target is shown by its facts.
  const names = words ?? tables ?? [glob ?? path ?? url ?? address ?? tenant ?? JSON.stringify(target)];
  return [
    separated(names.slice(0, SHOWN).map(literal), words ? " " : ", "),
    target.recursive && tag("span.faint", " and all below it"),
    target.sensitivity && [" ", tag("span.tag", target.sensitivity)],
    fault && tag("div", mark("bad", target.unreadable ? "Unreadable" : "At fault"), " ", fault),
  ];
}
