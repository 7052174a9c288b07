// A compiled policy and its data in one Wasm memory. This runs in the worker.
import { createRequire } from "node:module";
import type * as OpaWasm from "@open-policy-agent/opa-wasm";
import { messageOf, OctroiError } from "../errors.js";
import { builtinImports } from "./builtins/imports.js";
import { whyRefused } from "./builtins/supplied.js";

// The package declares this class for ES modules too, but exports it only through CommonJS.
const { LoadedPolicy } = createRequire(import.meta.url)("@open-policy-agent/opa-wasm") as typeof OpaWasm;

const PAGE_BYTES = 1 << 16;
const MEGABYTE = 1 << 20;
/** Addresses cross into JavaScript as signed 32-bit numbers. */
const MOST_PAGES = 2 ** 31 / PAGE_BYTES - 1;
/** Space for the module's constants. Pages use no memory until they are written to. */
const MODULE_BYTES = 32 * MEGABYTE;
/** An upper bound on how much JSON grows when parsed. `[0,0,…]` grows most. */
const DATA_GROWTH = 80;
const RESULT_OPENING = '[{"result":'.length;
const RESULT_CLOSING = "}]".length;

/** The part of OPA's Wasm ABI, version 1.2, that is called here. */
interface Abi {
  opa_wasm_abi_version?: { value: number };
  opa_wasm_abi_minor_version?: { value: number };
  builtins(): number;
  opa_json_dump(value: number): number;
  opa_heap_ptr_get(): number;
  opa_eval(
    reserved: 0,
    entrypoint: number,
    data: number,
    input: number,
    inputBytes: number,
    heap: number,
    format: 0,
  ): number;
}

export interface PolicyInstance {
  entrypoints: Record<string, number>;
  /** The entrypoint's value as JSON text, or undefined if it has none. Throws if the evaluation fails. */
  evaluate(entrypoint: number, input: string | undefined, nowMs: number): string | undefined;
}

/**
 * The memory has a fixed size, since growing is slow. The stack, constants and data come first. The last `memoryMb`
 * megabytes are the heap, which each evaluation reuses and can't exceed.
 */
export function instantiate(module: WebAssembly.Module, data: string, memoryMb: number): PolicyInstance {
  const dataBytes = new TextEncoder().encode(replaceLoneSurrogates(data));
  const heapBytes = Math.ceil(memoryMb * MEGABYTE);
  const wanted = Math.ceil((MODULE_BYTES + dataBytes.length * DATA_GROWTH + heapBytes) / PAGE_BYTES);
  const pages = Math.min(wanted, MOST_PAGES);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const heap = pages * PAGE_BYTES - heapBytes;
  let clock = 0;
  let instance: WebAssembly.Instance;
  let abi: Abi;
  let bytes = Buffer.from(memory.buffer);

  const textAt = (address: number) => bytes.toString("utf8", address, bytes.indexOf(0, address));
  const env = {
    memory,
    opa_println: () => {},
    opa_abort(address: number): never {
      const message = textAt(address);
      throw new Error(message === "opa_malloc: failed" ? `it needs more than ${memoryMb} MB` : message);
    },
    ...builtinImports(
      memory,
      () => instance,
      () => clock,
    ),
  };

  function start(): void {
    instance = new WebAssembly.Instance(module, { env });
    abi = instance.exports as unknown as Abi;
    // The module's start function asks for the memory's size, which detaches every earlier view.
    bytes = Buffer.from(memory.buffer);
  }

  start();
  const minorVersion = checkAbi(abi!);
  const moduleEnd = abi!.opa_heap_ptr_get();
  checkBuiltins(Object.keys(JSON.parse(textAt(abi!.opa_json_dump(abi!.builtins()))) as object));
  const policy = new LoadedPolicy({ module, instance: instance! }, memory, minorVersion);
  loadData(policy, dataBytes.buffer, heap);

  return {
    entrypoints: policy.entrypoints as Record<string, number>,
    evaluate(entrypoint, input, nowMs) {
      clock = nowMs;
      const size = input === undefined ? 0 : bytes.write(replaceLoneSurrogates(input), heap);
      try {
        const results = abi.opa_eval(0, entrypoint, policy.dataAddr, heap, size, heap + size, 0);
        const end = bytes.indexOf(0, results);
        if (end - results < RESULT_OPENING) return undefined;
        return bytes.toString("utf8", results + RESULT_OPENING, end - RESULT_CLOSING);
      } catch (error) {
        // A throw leaves the Wasm stack pointer wrong, so make a new instance. The data is read-only and is kept.
        bytes.fill(0, 0, moduleEnd);
        start();
        throw error;
      }
    },
  };
}

function checkAbi(abi: Abi): number {
  const minorVersion = abi.opa_wasm_abi_minor_version?.value ?? 0;
  if (abi.opa_wasm_abi_version?.value === 1 && minorVersion >= 2) return minorVersion;
  throw new Error("it does not have OPA's Wasm interface, version 1.2 or a later 1.x");
}

function checkBuiltins(needed: string[]): void {
  const refused = needed.sort().flatMap((name) => {
    const why = whyRefused(name);
    return why === undefined ? [] : [`${name} (${why})`];
  });
  if (refused.length === 0) return;
  const message = `the policy calls ${refused.join(", ")}: rewrite the rules that do, and build the bundle again`;
  throw new OctroiError("unsupported_builtin", message);
}

function loadData(policy: OpaWasm.LoadedPolicy, data: ArrayBuffer, limit: number): void {
  try {
    policy.setData(data);
    if (policy.dataHeapPtr > limit) throw new Error("it does not fit in the policy's memory");
  } catch (error) {
    const message = `the bundle's data can't be loaded (${messageOf(error)}): make it smaller or less deeply nested`;
    throw new OctroiError("invalid_data", message);
  }
}

const ESCAPED_SURROGATE = /\\ud[89a-f]/i;
const ESCAPE = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** OPA reads half a surrogate pair as U+FFFD, but the JSON parser in its Wasm aborts. */
function replaceLoneSurrogates(json: string): string {
  if (!ESCAPED_SURROGATE.test(json)) return json;
  return json.replace(ESCAPE, (escape, lone) => (lone ? "\\ufffd" : escape));
}
