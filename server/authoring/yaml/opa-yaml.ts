// OPA reads data.yaml by the rules of YAML 1.1, and Octroi checks it by those of 1.2. A spelling that the two
// read differently is refused, so that the settings that were checked are the ones that run.
import { isMap, isScalar, visit } from "yaml";
import type { Document, Node, Scalar, YAMLMap } from "yaml";
import { valueAt } from "../../json/pointer.js";
import { valueOf, type YamlFault } from "./yaml.js";

const OLD_BOOLEAN = /^(?:y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF)$/;
/** What OPA takes for a number, once it has dropped every underscore. */
const OLD_NUMBER =
  /^[-+]?(?:0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][-+]?[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;

/** The ambiguous spellings in `root`, which is the whole document or a part of it. */
export function ambiguities(document: Document, root = document.contents): YamlFault[] {
  const faults: YamlFault[] = [];
  visit(root, {
    Value(role, node) {
      const message = isScalar(node)
        ? scalarFault(node, role === "key")
        : isMap(node) && mergeFault(node, document);
      if (message) faults.push({ offset: node.range![0], message });
    },
  });
  return faults;
}

function scalarFault({ type, tag, value, source = "" }: Scalar, isKey: boolean): string | undefined {
  if (tag === "tag:yaml.org,2002:str") return undefined;
  if (tag) return `the tag on ${source} is not supported`;
  if (type !== "PLAIN" || typeof value === "symbol") return undefined;
  const quote = `write "${source}" in quotes`;
  if (OLD_BOOLEAN.test(source)) return `OPA reads ${source} as a boolean; ${quote}, or write true or false`;
  if (typeof value === "number" ? isOddNumber(value, source) : isOldNumber(source)) {
    return `${source} can be read in two ways; ${quote}, or write a plain decimal number`;
  }
  return isKey && String(value) !== source ? `a key must be text; ${quote}` : undefined;
}

function isOldNumber(source: string): boolean {
  return !source.startsWith("_") && OLD_NUMBER.test(source.replaceAll("_", ""));
}

/** A number that OPA reads as octal, that JSON can't hold, or that has more digits than a double keeps. */
function isOddNumber(value: number, source: string): boolean {
  const digits = source.replace(/^[-+]/, "");
  const rounded = /^\d+$/.test(digits) && String(Math.abs(value)) !== digits;
  return /^0\d/.test(digits) || !Number.isFinite(value) || rounded;
}

/** OPA lets a merge overwrite the keys that came before it; YAML does not. */
function mergeFault({ items }: YAMLMap, document: Document): string | undefined {
  const merge = items.find(({ key }) => isScalar(key) && typeof key.value === "symbol");
  if (!merge || merge === items[0]) return undefined;
  const merged = [valueOf(merge.value as Node, document)].flat();
  const overwritten = items
    .slice(0, items.indexOf(merge))
    .find(({ key }) => merged.some((source) => valueAt(source, [String(key)]) !== undefined));
  return overwritten && `OPA would let << overwrite ${String(overwritten.key)}; put << first`;
}
