// Cuts a byte stream into JSON-RPC messages, in bounded memory.
import { rpc } from "../typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const TOO_LARGE = "The message is larger than 16 MiB";

const EDGE_BYTES = 512;
const NEWLINE = 10;

/** The text of one message. Of a message past the limit, only the start and the end are kept. */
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

export async function* readWhole(stream: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  yield await readBody(stream);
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

/** What becomes of one frame. A batch gives several messages, and a blank frame none. */
export interface Decoded {
  messages: unknown[];
  /** The error to send back for an unreadable request. */
  refusal?: { jsonrpc: "2.0"; id: rpc.Id | null; error: rpc.RpcError };
}

export function decode({ text, isTooLarge }: Frame): Decoded {
  const json = text.trim();
  if (isTooLarge) return unreadable(json, { code: rpc.INVALID_REQUEST, message: TOO_LARGE });
  try {
    return { messages: json === "" ? [] : [exactJson.parse(json)].flat() };
  } catch {
    return unreadable(json, { code: rpc.PARSE_ERROR, message: "The message is not valid JSON" });
  }
}

const PLAIN_MEMBER = String.raw`\s*"(?!id")\w+"\s*:\s*"[^"\\]*"\s*`;
const ID_MEMBER = String.raw`\s*"id"\s*:\s*(0|-?[1-9]\d{0,14}|"[\w .:-]*")\s*`;
const ID_AT_START = new RegExp(String.raw`^\{(?:${PLAIN_MEMBER},)*${ID_MEMBER},`);
const ID_AT_END = new RegExp(String.raw`,${ID_MEMBER}(?:,${PLAIN_MEMBER})*\}$`);
const REPLY = new RegExp(String.raw`^\{(?:(?:${PLAIN_MEMBER}|${ID_MEMBER}),)*\s*"(?:result|error)"\s*:`);

/**
 * A message has one member that can be long, so its id lies next to one of its ends.
 * An error stands in for an unreadable reply, so that its call still gets an answer and an outcome.
 */
function unreadable(json: string, error: rpc.RpcError): Decoded {
  const [start, end] = [json.slice(0, EDGE_BYTES), json.slice(-EDGE_BYTES)];
  const [, idText = "null"] = ID_AT_START.exec(start) ?? ID_AT_END.exec(end) ?? [];
  const id = JSON.parse(idText) as rpc.Id | null;
  if (!REPLY.test(start)) return { messages: [], refusal: { jsonrpc: "2.0", id, error } };
  return { messages: [withheldReply(id, error.message)] };
}

export function withheldReply(id: rpc.Id | null, cause: string): object {
  const message = `The request did run, but its reply is withheld. ${cause}.`;
  return { jsonrpc: "2.0", id, ...rpc.failure(rpc.INTERNAL_ERROR, message) };
}
