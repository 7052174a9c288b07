// Decodes and encodes the native calls' protobuf messages.
import { BinaryReader } from "@bufbuild/protobuf/wire";
import {
  DecisionServiceDefinition,
  Sandbox,
} from "../../../clients/typescript/src/grpc/gen/octroi/v1/decision.js";
import { batchSchema } from "../../decision/requests.js";
import { messageOf, OctroiError } from "../../errors.js";
import { checked } from "../../json/check.js";
import { checkValues } from "../../json/parse.js";
import { RawJson } from "../../json/raw.js";
import type { JsonObject } from "../../json/value.js";
import { MAX_DEPTH } from "../../json/text.js";
import type { SplitBody } from "../../screen/split.js";
import type { Incoming, NATIVE_CALLS } from "../native.js";

export type Method = keyof typeof NATIVE_CALLS;

const { fullName, methods } = DecisionServiceDefinition;

export function pathOf(method: Method): string {
  return `/${fullName}/${methods[method].name}`;
}

// The default decoder replaces bad UTF-8 and drops a leading U+FEFF, which could make two names equal.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function incomingOf(method: Method, bytes: Buffer): Incoming {
  function decode(): object {
    try {
      return methods[method].requestType.decode(new BinaryReader(bytes, (text) => utf8.decode(text)));
    } catch (error) {
      throw new OctroiError("invalid_request", `the message is malformed: ${messageOf(error)}`);
    }
  }
  return {
    bytes: bytes.length,
    exact: decode,
    plain: decode,
    split: () => Promise.resolve(split(decode())),
    splitBatch: () => checked(batchSchema, decode()).requests.map((request) => split(request as object)),
  };
}

function split({ text, result, ...envelope }: { text?: string; result?: unknown }): SplitBody {
  if (text === undefined) {
    checkValues({ result }, MAX_DEPTH, Number.MAX_VALUE);
    return { envelope, result: JSON.stringify(result) };
  }
  if (result !== undefined) throw new OctroiError("invalid_request", "send `text` or `result`, not both");
  return { envelope: { ...envelope, text: true }, result: JSON.stringify(text) };
}

export function encodeAnswer(method: Method, answer: object): Buffer {
  const bytes = methods[method].responseType.encode(forProtobuf(answer) as never).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

interface Answer {
  decisions?: Answer[];
  completions?: { response?: Answer }[];
  previous?: Answer;
  environment?: Answer;
  sandbox?: object;
  subject?: JsonObject;
  paths?: { readers?: unknown[] }[];
  similar?: unknown[];
  text?: unknown;
  result?: unknown;
}

/** Changes `answer` in place: the generated encoders need every list present and no `RawJson`. */
function forProtobuf(answer: Answer): Answer {
  answer.decisions?.forEach(forProtobuf);
  for (const { response } of answer.completions ?? []) if (response) forProtobuf(response);
  if (answer.previous) forProtobuf(answer.previous);
  if (answer.environment) forProtobuf(answer.environment);
  if (answer.sandbox) answer.sandbox = Sandbox.fromPartial(answer.sandbox);
  if (answer.subject) answer.subject = { ...answer.subject, roles: answer.subject.roles ?? [] };
  if (answer.paths) answer.similar ??= [];
  for (const path of answer.paths ?? []) path.readers ??= [];
  if (answer.text instanceof RawJson) answer.text = JSON.parse(answer.text.text);
  if (answer.result instanceof RawJson) answer.result = JSON.parse(answer.result.text);
  return answer;
}
