// The expressions inside a template's actions, compiled to functions.
import { fail } from "../operands.js";
import { RegoObject } from "../value/value.js";
import { type Datum, isTrue } from "./data.js";
import { FUNCTIONS } from "./functions.js";
import { constant } from "./tokens.js";

/** The variables in scope, innermost last. A block works on a copy of the list. */
export type Variables = { name: string; value: Datum }[];

export type Expression = (dot: Datum, variables: Variables) => Datum;

export interface Pipeline {
  evaluate: Expression;
  /** The variables that it declares or assigns. */
  names: string[];
}

/** Takes tokens from the front of `tokens`. Adds what it declares to `scope`, the names known so far. */
export function readPipeline(tokens: string[], scope: string[], maxNames = 1): Pipeline {
  const operator = tokens.slice(0, 2 * maxNames).findIndex((token) => token === ":=" || token === "=");
  const head = tokens.splice(0, operator + 1);
  if (head.length > 0 && !/^\$[^. ]*( , \$[^. ]*)? :?=$/.test(head.join(" "))) fail("malformed declaration");
  const names = head.filter((token) => token.startsWith("$"));
  scope.push(...names);

  let result = readCommand(tokens, scope, []);
  while (tokens[0] === "|" && tokens.shift() && !endsPipeline(tokens[0])) {
    if (/^(\.|nil)$/.test(tokens[0]) || constant(tokens[0]) !== undefined)
      fail("a constant takes no operand");
    result = readCommand(tokens, scope, [result]);
  }
  const evaluate: Expression = (dot, variables) => {
    const value = result(dot, variables) ?? undefined;
    if (head.includes(":=")) variables.push(...names.map((name) => ({ name, value })));
    for (const name of names) variable(variables, name).value = value;
    return value;
  };
  return { evaluate, names };
}

export function variable(variables: Variables, name: string): Variables[number] {
  return variables.findLast((known) => known.name === name) ?? fail("undefined variable");
}

function endsPipeline(token: string | undefined): boolean {
  return token === undefined || token.startsWith(")");
}

function readCommand(tokens: string[], scope: string[], piped: Expression[]): Expression {
  const first = tokens[0];
  const name = isFunction(first) ? tokens.shift() : undefined;
  const operands = [];
  while (tokens[0] !== "|" && !endsPipeline(tokens[0])) operands.push(readOperand(tokens, scope));
  if (name) return call(name, operands, piped);
  const only = operands[0] ?? fail("missing value");
  if (first !== "nil" && operands.length + piped.length === 1) return only;
  // Go finds this out only if it gets here, and not at all if the field's owner is missing.
  return (dot) => (dot === undefined && /^\../.test(first!) ? undefined : fail("not a function"));
}

function isFunction(token = ""): boolean {
  return token === "and" || token === "or" || FUNCTIONS.has(token);
}

function readOperand(tokens: string[], scope: string[]): Expression {
  const token = tokens.shift()!;
  const value = constant(token);
  if (value !== undefined || token === "nil") return () => value;
  if (isFunction(token)) return call(token, [], []);
  if (token === ".") return (dot) => dot;
  if (token === "(") {
    const { evaluate } = readPipeline(tokens, scope);
    return withFields(evaluate, tokens.shift() ?? fail("unclosed parenthesis"));
  }
  if (token.startsWith(".")) return withFields((dot) => dot, token);
  const name = token.split(".")[0]!;
  if (!scope.includes(name)) fail("undefined function or variable");
  return withFields((_, variables) => variable(variables, name).value, token);
}

function withFields(owner: Expression, token: string): Expression {
  const fields = token.split(".").slice(1);
  const field = (datum: Datum, name: string): Datum => {
    if (datum === undefined) return undefined;
    return datum instanceof RegoObject ? datum.get(name) : fail("it has no fields");
  };
  return (dot, variables) => fields.reduce(field, owner(dot, variables));
}

/** What is piped in is the last operand, but is evaluated first. */
function call(name: string, written: Expression[], piped: Expression[]): Expression {
  const [fewest, most, apply] = FUNCTIONS.get(name) ?? [1, Infinity];
  return (dot, variables) => {
    const last = piped.map((operand) => operand(dot, variables));
    const count = written.length + last.length;
    if (count < fewest || count > most) fail("wrong number of operands");
    if (apply) return apply(...written.map((operand) => operand(dot, variables)), ...last);
    let value;
    for (const operand of written) {
      value = operand(dot, variables);
      if (isTrue(value) === (name === "or")) return value;
    }
    return last.length > 0 ? last[0] : value;
  };
}
