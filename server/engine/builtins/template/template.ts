// Go's text/template: its text and blocks.
import { bounded, checkItemCount } from "../limits.js";
import { asObject, asString, fail, type Family } from "../operands.js";
import { quote } from "../text/quote.js";
import { readJson, writeValue } from "../value/notation.js";
import { RegoObject, type Value } from "../value/value.js";
import { type Datum, isTrue, NO_VALUE, show, unsupported } from "./data.js";
import { type Pipeline, readPipeline, variable, type Variables } from "./pipeline.js";
import { type Piece, tokenize } from "./tokens.js";

export const template = {
  "strings.render_template": (text, fields) => render(asString(text), asJson(asObject(fields))),
} satisfies Family;

type Write = (text: string) => void;
type Step = (dot: Datum, variables: Variables, write: Write) => "break" | "continue" | void;

interface TemplateContext {
  /** What is left to read, last first. */
  pieces: Piece[];
  scope: string[];
  inRange: boolean;
}

/** OPA reads the fields' Rego source as JSON, which fails on a set and on a control character. */
function asJson(fields: RegoObject): Value {
  return readJson(writeValue(fields, quote)) ?? fail("the fields are not JSON");
}

function render(text: string, root: Value): string {
  const { step, ending } = readList({ pieces: tokenize(text).reverse(), scope: ["$"], inRange: false });
  if (ending.length > 0) fail("nothing to end");
  let output = "";
  step(root, [{ name: "$", value: root }], (piece) => {
    output = bounded(output + piece);
  });
  return output.replaceAll(NO_VALUE, "<undefined>");
}

/** Up to the next `else` or `end`, whose tokens are the ending. */
function readList(context: TemplateContext): { step: Step; ending: string[] } {
  const steps: Step[] = [];
  const step: Step = (dot, variables, write) => {
    for (const next of steps) {
      const jump = next(dot, variables, write);
      if (jump) return jump;
    }
  };
  for (let piece; (piece = context.pieces.pop()) !== undefined;) {
    if (Array.isArray(piece) && (piece[0] === "else" || piece[0] === "end")) return { step, ending: piece };
    steps.push(readStep(piece, context));
  }
  return { step, ending: [] };
}

function readStep(piece: Piece, context: TemplateContext): Step {
  if (typeof piece === "string") return (_dot, _variables, write) => write(piece);
  const [keyword, ...rest] = piece;
  switch (keyword) {
    case "if":
    case "with":
    case "range":
      return readBlock(keyword, rest, { ...context, scope: [...context.scope] });
    case "break":
    case "continue":
      return context.inRange && rest.length === 0 ? () => keyword : fail("not in a range");
    case "define":
    case "block":
    case "template":
      return unsupported(`the action ${keyword}`);
  }
  const { evaluate, names } = readWhole(piece, context);
  return (dot, variables, write) => {
    const value = evaluate(dot, variables);
    if (names.length === 0) write(show(value ?? NO_VALUE));
  };
}

function readWhole(tokens: string[], context: TemplateContext, maxNames?: number): Pipeline {
  const pipeline = readPipeline(tokens, context.scope, maxNames);
  return tokens.length === 0 ? pipeline : fail("unexpected parenthesis");
}

function readBlock(keyword: string, tokens: string[], context: TemplateContext): Step {
  const { evaluate, names } = readWhole(tokens, context, keyword === "range" ? 2 : 1);
  const { step: body, ending } = readList({ ...context, inRange: context.inRange || keyword === "range" });
  const otherwise = readElse(keyword, ending, context);
  return (dot, outer, write) => {
    const variables = [...outer];
    const value = evaluate(dot, variables);
    if (keyword !== "range") {
      return isTrue(value)
        ? body(keyword === "if" ? dot : value, variables, write)
        : otherwise(dot, variables, write);
    }
    const members = membersOf(value, names);
    for (const member of members) {
      for (const [i, name] of names.entries()) variable(variables, name).value = member.at(i - names.length);
      if (body(member[1], [...variables], write) === "break") break;
    }
    // In Go, a `break` in the `else` ends this range, not the one around it.
    if (members.length === 0 && otherwise(dot, variables, write) === "continue") return "continue";
  };
}

function readElse(keyword: string, ending: string[], context: TemplateContext): Step {
  if (ending.join() === "end") return () => {};
  if (ending[0] !== "else") fail("unclosed block");
  if (ending[1] === keyword && keyword !== "range") return readBlock(keyword, ending.slice(2), context);
  const rest = readList(context);
  return ending.length === 1 && rest.ending.join() === "end" ? rest.step : fail("unclosed block");
}

function membersOf(datum: Datum, names: string[]): readonly (readonly [key: Datum, value: Datum])[] {
  if (datum === undefined) return [];
  if (datum instanceof RegoObject) return datum.entries;
  if (Array.isArray(datum)) return datum.map((item, i) => [BigInt(i), item]);
  if (typeof datum !== "bigint" || names.length > 1) fail("nothing to range over");
  checkItemCount(datum);
  return Array.from({ length: Number(datum) }, (_, i) => [undefined, BigInt(i)]);
}
