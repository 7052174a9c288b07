// Every supplied built-in against the `opa` binary. For a longer search, set OCTROI_TEST_SEED and OCTROI_TEST_RUNS.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { SUPPLIED } from "../../../server/engine/builtins/supplied.js";
import { capabilitiesFile, compareCalls } from "./both.js";
import collections from "./cases/collections.js";
import compiled from "./cases/compiled.js";
import formats from "./cases/formats.js";
import jwt from "./cases/jwt.js";
import net from "./cases/net.js";
import { toRego } from "./cases/operands.js";
import regex from "./cases/regex.js";
import template from "./cases/template.js";
import text from "./cases/text.js";
import time from "./cases/time.js";

const seed = Number(process.env.OCTROI_TEST_SEED ?? 1);
const numRuns = Number(process.env.OCTROI_TEST_RUNS ?? 120);

const supplied = { ...collections, ...formats, ...jwt, ...net, ...regex, ...template, ...text, ...time };
const cases = { ...supplied, ...compiled };
const WRONG_TYPES = [null, true, 7, "x", ["x"], { x: "x" }];

const { builtins } = JSON.parse(readFileSync(capabilitiesFile, "utf8"));
const arities = Object.fromEntries(builtins.map(({ name, decl }) => [name, decl.args?.length ?? 0]));

/** The table, one call with each operand mistyped in turn, and the generated calls. */
function callsOf({ table, generated }) {
  const samples = fc.sample(generated, { seed, numRuns, unbiased: true });
  const usual = table[0] ?? samples[0];
  const mistyped = usual.flatMap((_, i) => WRONG_TYPES.map((operand) => usual.with(i, operand)));
  return [...new Set([...table, ...mistyped, ...samples].map(toRego))];
}

let answers;

beforeAll(async () => {
  const calls = Object.entries(cases).map(([name, family]) => [name, callsOf(family)]);
  answers = await compareCalls(Object.fromEntries(calls), arities);
}, 600_000);

test("every supplied built-in has cases, but the clock, which `opa eval` can't fix", () => {
  expect([...Object.keys(supplied), "time.now_ns"].sort()).toEqual([...SUPPLIED]);
});

test.each(Object.keys(cases))("%s answers as OPA does", (name) => {
  expect(answers[name].filter(({ opa, engine }) => opa !== engine).slice(0, 10)).toEqual([]);
  // Cases that OPA refuses nearly all of would compare little.
  expect(answers[name].filter(({ opa }) => opa !== "undefined").length).toBeGreaterThan(
    answers[name].length / 10,
  );
});
