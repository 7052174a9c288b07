// Rewrites a compiled policy, so that each function in CORRECTIONS first asks the host for its answer.
import { CORRECTIONS, ONLY_FOR_A_SET } from "./table.js";

const [CUSTOM_SECTION, CODE_SECTION, FUNCTION_NAMES] = [0, 10, 1];
const [IF, VOID, END, RETURN, CALL, LOCAL_GET, I32_CONST] = [0x04, 0x40, 0x0b, 0x0f, 0x10, 0x20, 0x41];
const [I32_LOAD8_U, I32_EQ] = [0x2d, 0x46];
/** A value's first byte is its type. */
const SET = 7;
const HEADER_BYTES = 8;

/** `opa build` imports opa_builtin0 to opa_builtin4 first, so each one's index is its number of operands. */
const HOST_CALLS = [0, 1, 2, 3, 4].map((operands) => `opa_builtin${operands}`);

export function withCorrections(wasm: Uint8Array): Buffer {
  const bytes = Buffer.from(wasm);
  const sections = readSections(bytes.subarray(HEADER_BYTES));
  const names = functionNames(sections);
  if (HOST_CALLS.some((name, index) => names.get(index) !== name))
    throw new Error("it lacks the names of its functions, which `opa build` keeps");
  const patched = sections.flatMap(([id, content]) => [
    Buffer.of(id),
    sized(id === CODE_SECTION ? patchCode(content, names) : content),
  ]);
  return Buffer.concat([bytes.subarray(0, HEADER_BYTES), ...patched]);
}

function patchCode(content: Buffer, names: Map<number, string>): Buffer {
  const code = reader(content);
  const bodies = code.list(code.block);
  // Imported functions have the first indexes, and no bodies.
  const imported = Math.max(...names.keys()) + 1 - bodies.length;
  const corrected = Object.entries(CORRECTIONS);
  const patched = bodies.map((body, index) => {
    const place = corrected.findIndex(([name]) => name === names.get(imported + index));
    if (place < 0) return sized(body);
    const locals = reader(body);
    locals.list(() => [locals.integer(), locals.integer()]);
    const start = body.length - locals.rest().length;
    const correction = corrected[place]![1];
    const asking = askHost(place, correction.length);
    const question = correction === ONLY_FOR_A_SET ? ifSecondIsSet(asking) : asking;
    return sized(Buffer.concat([body.subarray(0, start), question, body.subarray(start)]));
  });
  return Buffer.concat([leb128(bodies.length), ...patched]);
}

/** The host knows a correction by a negative id. It says whether it has an answer, and a second call fetches that. */
function askHost(place: number, operands: number): Buffer {
  const id = [I32_CONST, ~place & 0x7f, I32_CONST, 0];
  const passed = Array.from({ length: operands }, (_, index) => [LOCAL_GET, index]).flat();
  return Buffer.of(...id, ...passed, CALL, operands, IF, VOID, ...id, CALL, 0, RETURN, END);
}

function ifSecondIsSet(code: Buffer): Buffer {
  return Buffer.of(LOCAL_GET, 1, I32_LOAD8_U, 0, 0, I32_CONST, SET, I32_EQ, IF, VOID, ...code, END);
}

function functionNames(sections: [number, Buffer][]): Map<number, string> {
  for (const [id, content] of sections) {
    const custom = reader(content);
    if (id !== CUSTOM_SECTION || String(custom.block()) !== "name") continue;
    const names = reader(new Map(readSections(custom.rest())).get(FUNCTION_NAMES) ?? Buffer.of(0));
    return new Map(names.list(() => [names.integer(), String(names.block())]));
  }
  return new Map();
}

function readSections(bytes: Buffer): [id: number, content: Buffer][] {
  const { integer, block, rest } = reader(bytes);
  const sections: [number, Buffer][] = [];
  while (rest().length > 0) sections.push([integer(), block()]);
  return sections;
}

function reader(bytes: Buffer) {
  let at = 0;
  function integer(): number {
    const byte = bytes.readUInt8(at++);
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * integer();
  }
  function block(): Buffer {
    const length = integer();
    return bytes.subarray(at, (at += length));
  }
  const list = <Item>(item: () => Item): Item[] => Array.from({ length: integer() }, item);
  return { integer, block, list, rest: () => bytes.subarray(at) };
}

function leb128(value: number): Buffer {
  return value < 0x80 ? Buffer.of(value) : Buffer.of((value & 0x7f) | 0x80, ...leb128(value >>> 7));
}

function sized(bytes: Buffer): Buffer {
  return Buffer.concat([leb128(bytes.length), bytes]);
}
