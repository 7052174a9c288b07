import { isUtf8 } from "node:buffer";
import type { Clock } from "../../time/clock.js";
import { AS_COMPILED, CORRECTIONS } from "./corrections/table.js";
import { hostBuiltins } from "./index.js";
import { attempt } from "./operands.js";
import { readValue, writeValue } from "./value/notation.js";
import { isAscii, toBuffer, wellFormed } from "./value/utf8.js";
import type { RegoNumber, RegoObject, Value } from "./value/value.js";

interface Abi {
  builtins(): number;
  opa_malloc(size: number): number;
  opa_free(address: number): void;
  opa_heap_ptr_get(): number;
  opa_heap_ptr_set(address: number): void;
  opa_value_dump(value: number): number;
  opa_value_parse(text: number, length: number): number;
}

type Import = (id: number, context: number, ...operands: number[]) => number;

const UNDEFINED = 0;
const LONG_DUMP = 4096;

/** A value starts with its type. A string goes on with a flag, its length and the address of its bytes. */
const [STRING, INTERNED_STRING] = [4, 8];
const [STRING_LENGTH_OFFSET, STRING_BYTES_OFFSET] = [4, 8];

/**
 * The `opa_builtinN` imports of a compiled policy. They stand in for opa-wasm's, which pass values through
 * JSON and so lose sets, exact numbers and strings that are not UTF-8. `instance` is not called before the
 * first evaluation. Whatever they throw must fail the evaluation.
 */
export function builtinImports(
  memory: { readonly buffer: ArrayBufferLike },
  instance: () => { readonly exports: object },
  now: Clock,
): Record<string, Import> {
  const builtins = hostBuiltins(now);
  const abi = (): Abi => instance().exports as Abi;
  const corrections = Object.values(CORRECTIONS);
  let corrected = UNDEFINED;
  let names: Map<number, string> | undefined;
  let view = Buffer.from(memory.buffer);

  /** Growing the memory empties every earlier view of it. */
  function heap(): Buffer {
    return view.length > 0 ? view : (view = Buffer.from(memory.buffer));
  }

  function read(address: number): Value {
    const type = heap()[address];
    if (type === STRING || type === INTERNED_STRING) {
      const first = heap().readUInt32LE(address + STRING_BYTES_OFFSET);
      return heap().toString("latin1", first, first + heap().readUInt32LE(address + STRING_LENGTH_OFFSET));
    }
    const heapEnd = abi().opa_heap_ptr_get();
    const start = abi().opa_value_dump(address) >>> 0;
    const text = heap().toString("latin1", start, heap().indexOf(0, start));
    // Serializing a long value leaks buffers. Resetting the heap frees them, but also clears the module's caches.
    if (text.length > LONG_DUMP) abi().opa_heap_ptr_set(heapEnd);
    else abi().opa_free(start);
    return readValue(text);
  }

  function write(value: Value): number {
    if (typeof value === "string" && !isAscii(value) && !isUtf8(toBuffer(value))) return writeBinary(value);
    const text = writeValue(value, (bytes) => JSON.stringify(wellFormed(bytes)));
    const start = abi().opa_malloc(text.length) >>> 0;
    heap().write(text, start, "latin1");
    const address = abi().opa_value_parse(start, text.length);
    if (address === UNDEFINED) throw new Error("the policy could not read a built-in's result");
    return address;
  }

  /** The module's parser takes only UTF-8, so it makes a blank string of the right length to fill in. */
  function writeBinary(bytes: string): number {
    const address = write(" ".repeat(bytes.length)) >>> 0;
    heap().write(bytes, heap().readUInt32LE(address + STRING_BYTES_OFFSET), "latin1");
    return address;
  }

  function readNames(): Map<number, string> {
    const { entries } = read(abi().builtins()) as RegoObject;
    return new Map(entries.map(([name, id]) => [Number((id as RegoNumber).text), name as string]));
  }

  /** The two calls that corrections/patch.ts puts into a module: whether there is an answer, and then which. */
  function correct(place: number, operands: number[]): number {
    if (operands.length === 0) return corrected;
    const result = attempt(() => corrections[place]!(...operands.map(read)));
    if (result === AS_COMPILED) return 0;
    corrected = result === undefined ? UNDEFINED : write(result);
    return 1;
  }

  const call: Import = (id, _context, ...operands) => {
    if (id < 0) return correct(~id, operands);
    const builtin = builtins[(names ??= readNames()).get(id)!]!;
    const result = attempt(() => builtin(...operands.map(read)));
    return result === undefined ? UNDEFINED : write(result);
  };

  return {
    opa_builtin0: call,
    opa_builtin1: call,
    opa_builtin2: call,
    opa_builtin3: call,
    opa_builtin4: call,
  };
}
