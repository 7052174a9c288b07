// Cuts a byte stream into JSON-RPC messages, in bounded memory.
import {
  type Id,
  INVALID_REQUEST,
  PARSE_ERROR,
  type RpcError,
} from "../../clients/typescript/src/guard/jsonrpc.js";
import { exactJson } from "./exact-json.js";

const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const EDGE_BYTES = 512;
const NEWLINE = 10;

/** The text of one message. Of one past the limit, only its two ends. */
export interface Frame {
  text: string;
  isTooLarge: boolean;
}

class FrameBuffer {
  #chunks: Buffer[] = [];
  #size = 0;

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size <= MAX_MESSAGE_BYTES) return;
    const held = Buffer.concat(this.#chunks);
    this.#chunks = [Buffer.concat([held.subarray(0, EDGE_BYTES), held.subarray(-EDGE_BYTES)])];
  }

  take(): Frame {
    const frame = {
      text: Buffer.concat(this.#chunks).toString(),
      isTooLarge: this.#size > MAX_MESSAGE_BYTES,
    };
    this.#chunks = [];
    this.#size = 0;
    return frame;
  }
}

export async function readBody(stream: AsyncIterable<Buffer>): Promise<Frame> {
  const buffer = new FrameBuffer();
  for await (const chunk of stream) buffer.add(chunk);
  return buffer.take();
}

export async function* readLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  const buffer = new FrameBuffer();
  for await (const chunk of stream) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      buffer.add(chunk.subarray(start, end));
      yield buffer.take();
    }
    buffer.add(chunk.subarray(start));
  }
  const last = buffer.take();
  if (last.text) yield last;
}

export interface ServerSentEvent extends Frame {
  id?: string;
  retryMs?: number;
}

export async function* readEvents(stream: AsyncIterable<Buffer>): AsyncGenerator<ServerSentEvent> {
  let data = new FrameBuffer();
  let event: Partial<ServerSentEvent> = {};
  for await (const { text, isTooLarge } of readLines(stream)) {
    const line = text.replace(/^\uFEFF|\r$/g, "");
    const [, field, value = ""] = /^(\w*):? ?(.*)$/s.exec(line)!;
    if (field === "data") data.add(Buffer.from(`${value}\n`));
    if (field === "data" && isTooLarge) event.isTooLarge = true;
    if (field === "id") event.id = value;
    if (field === "retry" && /^\d+$/.test(value)) event.retryMs = Number(value);
    if (line !== "") continue;
    yield { ...data.take(), ...event };
    [data, event] = [new FrameBuffer(), {}];
  }
}

/** A frame that holds no message. `id` is there if it could be made out, so that nobody is left waiting. */
export interface Fault {
  error: RpcError;
  id?: Id;
}

/** A batch gives several messages, and a blank frame none. */
export function decode({ text, isTooLarge }: Frame): unknown[] | Fault {
  const json = text.trim();
  if (isTooLarge) return fault(json, INVALID_REQUEST, "The message is larger than 16 MiB");
  try {
    return json === "" ? [] : [exactJson.parse(json)].flat();
  } catch {
    return fault(json, PARSE_ERROR, "The message is not valid JSON");
  }
}

const PLAIN_MEMBER = String.raw`\s*"\w+"\s*:\s*"[^"\\]*"\s*`;
const ID_MEMBER = String.raw`\s*"id"\s*:\s*(0|-?[1-9]\d{0,14}|"[\w .:-]*")\s*`;
const ID_AT_START = new RegExp(String.raw`^\{(?:${PLAIN_MEMBER},)*${ID_MEMBER},`);
const ID_AT_END = new RegExp(String.raw`,${ID_MEMBER}(?:,${PLAIN_MEMBER})*\}$`);

/** A message has one member that can be long, so its id lies next to one of its ends. */
function fault(json: string, code: number, message: string): Fault {
  const [, id] = ID_AT_START.exec(json.slice(0, EDGE_BYTES)) ?? ID_AT_END.exec(json.slice(-EDGE_BYTES)) ?? [];
  return { error: { code, message }, id: id === undefined ? undefined : (JSON.parse(id) as Id) };
}
