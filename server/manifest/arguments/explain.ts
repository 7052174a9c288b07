// Tells the model which argument to mend, and what would be taken. It quotes the schema, and never a value.
import { formatPointer, valueAt } from "../../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.js";
import { type ArgumentFault, type CompiledSchema, faultUnder } from "./parts.js";
import { listedValues, listOf, propertiesOf, resolveRef } from "./subschemas.js";

const MAX_POINTER_SHOWN = 200;
const MAX_SHOWN = 1500;
const LIMITS = /^(?:format|pattern|multipleOf|(?:min|max|exclusiveM)\w+)$/;

/** One change that would mend the arguments. */
interface Cure {
  pointer: string;
  text: string;
  /** What a missing argument takes. */
  takes?: string;
  /** The fields that may stand beside an unknown one. */
  known?: string[];
  /** Whether it changes the field that picks a branch of a union. */
  switchesBranch?: boolean;
}

export function explainFault(schema: CompiledSchema, root: JsonObject, fault: ArgumentFault): string {
  return sentence(curesFor({ ...schema, root }, fault));
}

export function explainUnknown(pointer: string, known: string[]): string {
  return sentence([unknownField(pointer, known)]);
}

type RootedSchema = CompiledSchema & { root: JsonObject };

function curesFor(schema: RootedSchema, fault: ArgumentFault): Cure[] {
  const { keyword, instancePath: pointer, message = "", parentSchema: part = {} } = fault;
  const params = fault.params as Record<string, Json>;
  const member = (name: Json | undefined) => pointer + formatPointer([name as string]);
  const shape = (inner: unknown) => describe(schema.root, inner as Json);
  const cure = (text: string, at = pointer) => [{ pointer: at, text }];
  switch (keyword) {
    case "required": {
      const property = valueAt(part.properties as Json, [params.missingProperty as string]);
      const takes = property === undefined ? undefined : shape(property);
      return [{ pointer: member(params.missingProperty), text: "is required", takes }];
    }
    case "additionalProperties":
      return [unknownField(member(params.additionalProperty), Object.keys(propertiesOf(part)))];
    case "unevaluatedProperties":
      return [unknownField(member(params.unevaluatedProperty), [])];
    case "type":
    case "const":
      return cure(`must be ${shape(part)}`);
    case "enum":
      return cure(`must be one of ${JSON.stringify(params.allowedValues)}`);
    case "false schema":
    case "not":
      return cure(
        Object.keys(fault.schema ?? {}).length === 0
          ? "must be left out"
          : `must not be ${shape(fault.schema)}`,
      );
    case "contains":
      return cure(`${message.replace("valid ", "")} of this kind: ${shape(fault.schema)}`);
    case "propertyNames":
      return cure(`must have a name of this kind: ${shape(fault.schema)}`, member(params.propertyName));
    case "anyOf":
    case "oneOf":
      if (!params.passingSchemas) return curesForUnion(schema, fault);
      return cure(`must fit only one of these: ${(fault.schema as Json[]).map(shape).join("; ")}`);
    default:
      return cure(message);
  }
}

/** The cures of the branches that the value is nearest to: those of its type, and among them those with its tag. */
function curesForUnion(
  schema: RootedSchema,
  { instancePath, data, schema: branches }: ArgumentFault,
): Cure[] {
  const cures = (branches as Json[]).filter(isJsonObject).flatMap((branch): Cure[] => {
    const properties = Object.entries(propertiesOf(resolved(schema.root, branch)));
    for (const [name, property] of properties) {
      const sent = valueAt(data as Json, [name]);
      if (sent === undefined || !isJsonObject(property) || tagOf(schema.root, property) === undefined)
        continue;
      if (schema.partOf(property)(sent)) continue;
      const text = `must be ${describe(schema.root, property)}`;
      return [{ pointer: instancePath + formatPointer([name]), text, switchesBranch: true }];
    }
    const found = curesFor(schema, faultUnder(schema.partOf(branch), data, instancePath)!);
    return found.map((cure) => ({ ...cure, switchesBranch: false }));
  });
  const inner = cures.filter(({ pointer }) => pointer !== instancePath);
  const nearest = [inner.filter(({ switchesBranch }) => !switchesBranch), inner, cures];
  return nearest.find(({ length }) => length > 0) ?? [{ pointer: instancePath, text: "must be left out" }];
}

function unknownField(pointer: string, known: string[]): Cure {
  return { pointer, text: "is not known; leave it out", known };
}

function resolved(root: JsonObject, part: Json | undefined): JsonObject {
  const found = resolveRef(root, valueAt(part, ["$ref"])) ?? part;
  return isJsonObject(found) ? found : {};
}

/** The one value that a field may have, as JSON. */
function tagOf(root: JsonObject, property: Json | undefined): string | undefined {
  const values = listedValues(resolved(root, property));
  return values?.length === 1 ? JSON.stringify(values[0]) : undefined;
}

/** A schema in brief, such as `array of {type: "text", text, link?} (maxItems 5)`. */
function describe(root: JsonObject, part: Json | undefined, depth = 2): string {
  const schema = resolved(root, part);
  const values = listedValues(schema);
  if (values) return values.map((value) => JSON.stringify(value)).join(" or ");
  const inner = (parts: Json | undefined, joint = " or ") =>
    depth > 0
      ? [...new Set([parts ?? []].flat().map((it) => describe(root, it, depth - 1)))].join(joint)
      : "";
  const required = listOf(schema.required) as string[];
  const fields = [...new Set([...required, ...Object.keys(propertiesOf(schema))])].map((name) => {
    const tag = tagOf(root, valueAt(schema.properties, [name]));
    return name + (required.includes(name) ? "" : "?") + (tag ? `: ${tag}` : "");
  });
  const limits = Object.keys(schema).filter((keyword) => LIMITS.test(keyword));
  const types = [schema.type ?? []].flat() as string[];
  const items = inner(schema.items);
  const words = [
    types.join(" or ") || inner(schema.anyOf ?? schema.oneOf) || inner(schema.allOf, " and "),
    items && `of ${items}`,
    fields.length > 0 && `{${fields.join(", ")}}`,
    limits.length > 0 && `(${limits.map((key) => `${key} ${JSON.stringify(schema[key])}`).join(", ")})`,
  ];
  return words.filter(Boolean).join(" ") || "any value";
}

function sentence(cures: Cure[]): string {
  const texts = new Map<string, Set<string>>();
  for (const { pointer, text } of cures) texts.set(pointer, (texts.get(pointer) ?? new Set()).add(text));
  const clauses = [...texts].map(([pointer, options]) => {
    const subject = pointer === "" ? "arguments" : `argument ${pointer.slice(0, MAX_POINTER_SHOWN)}`;
    const areValues = [...options].every((text) => text.startsWith("must be "));
    const shortened = [...options].map((text, index) => (areValues && index > 0 ? text.slice(8) : text));
    return `${subject} ${shortened.join(", or ")}`;
  });
  const all = (list: (cure: Cure) => string | string[] | undefined) =>
    texts.size > 1 ? [] : [...new Set(cures.flatMap((cure) => list(cure) ?? []))];
  const [takes, known] = [all((cure) => cure.takes), all((cure) => cure.known)];
  const whole = [
    `The ${clauses.join(", or the ")}.`,
    takes.length > 0 && `It takes ${takes.join(" or ")}.`,
    known.length > 0 && `Known fields there: ${known.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
  return (whole.length > MAX_SHOWN ? `${whole.slice(0, MAX_SHOWN)}…` : whole).toWellFormed();
}
