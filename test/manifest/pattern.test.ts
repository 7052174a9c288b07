import fc from "fast-check";
import { linearPattern } from "../../server/manifest/arguments/pattern.js";

test.each([
  String.raw`^(?!\.)(?!.*\.\.)[\w.]+@a$`,
  String.raw`^(?=.{1,3}$)(?:a|@)+`,
  String.raw`^(?!\s*$).+`,
  String.raw`^(?=a|[(|)]|\()(?!(a)a)[^]`,
  String.raw`^[a.]+(?<!\.)$`,
  String.raw`^.*$`,
  String.raw`^\S+$`,
  String.raw`^[\s\-a]+$`,
  String.raw`^[^\s@]+$`,
  String.raw`^[\s\S]{2}$`,
  String.raw`^[^\S\r]|\\s`,
])("%s means what it means to JavaScript", (source) => {
  const unit = fc.constantFrom(..."aaa..@(\\s \r\n\v\u00a0\u2028😀");
  const texts = ["a@a", ...fc.sample(fc.string({ unit, maxLength: 4 }), { seed: 7, numRuns: 1000 })];
  const [pattern, native] = [linearPattern(source), new RegExp(source, "u")];
  const matching = texts.filter((text) => native.test(text));
  expect(texts.filter((text) => pattern.test(text))).toEqual(matching);
  expect(matching).not.toEqual([]);
});

test.each(["\\s", "\\S"])("%s covers the characters that it covers in JavaScript", (source) => {
  const [pattern, native] = [linearPattern(source), new RegExp(source, "u")];
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((one) => pattern.test(one) !== native.test(one))).toEqual([]);
});
