// Loaded only for a grpc:// or grpcs:// URL, because its imports are optional peers.
import { Client, credentials, Metadata, type ServiceError as GrpcError, status } from "@grpc/grpc-js";
import { invalidRequest, messageOf, ServiceError } from "../errors.js";
import { assertPlainJson, isObject, type JsonCodec } from "../json.js";
import type { JsonObject } from "../messages.js";
import type { Credentials, TlsOptions, Transport } from "../transport.js";
import { DecisionServiceDefinition, type MessageFns } from "./gen/octroi/v1/decision.js";

const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": 128 * 1024 * 1024,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
  // Without pings, a connection to a host that has vanished would be kept for many minutes.
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 10_000,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_channelz": 0,
  "grpc.enable_http_proxy": 0,
};

const REFUSALS = [
  status.UNAUTHENTICATED,
  status.PERMISSION_DENIED,
  status.NOT_FOUND,
  status.ALREADY_EXISTS,
  status.FAILED_PRECONDITION,
  status.ABORTED,
  status.UNIMPLEMENTED,
];

export function grpcTransport(url: URL, { token, tls }: Credentials, json: JsonCodec): Transport {
  const security = url.protocol === "grpcs:" ? secure(tls) : credentials.createInsecure();
  const client = new Client(url.host, security, CHANNEL_OPTIONS);
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);

  return {
    call: (method, body, timeoutMs) =>
      new Promise((resolve, reject) => {
        const { name, requestType, responseType } = DecisionServiceDefinition.methods[method];
        client.makeUnaryRequest<Buffer, unknown>(
          `/${DecisionServiceDefinition.fullName}/${name}`,
          (bytes) => bytes,
          (bytes) => responseType.decode(bytes),
          encode(requestType as MessageFns<unknown>, json.parse(body) as JsonObject),
          metadata,
          { deadline: Date.now() + timeoutMs },
          (error, answer) => (error ? reject(failure(error, url)) : resolve(answer)),
        );
      }),
    close: () => client.close(),
  };
}

function secure({ ca, key, cert }: TlsOptions = {}) {
  const bytes = (pem?: string | Buffer) => (pem === undefined ? null : Buffer.from(pem));
  return credentials.createSsl(bytes(ca), bytes(key), bytes(cert));
}

function encode(type: MessageFns<unknown>, request: JsonObject): Buffer {
  try {
    assertPlainJson(request);
    const message = type.fromPartial(request as never);
    assertCarried(request, message as JsonObject, "");
    const bytes = type.encode(message).finish();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (error) {
    throw invalidRequest(messageOf(error));
  }
}

/** Protobuf drops a field that it doesn't know and coerces a mistyped one. Over HTTP both are refused. */
function assertCarried(sent: JsonObject, kept: JsonObject, parent: string): void {
  for (const [field, value] of Object.entries(sent)) {
    const place = `${parent}/${field}`;
    if (!Object.hasOwn(kept, field)) throw new TypeError(`${place} is not a known field`);
    if (value === null || field === "result") continue;
    if (Array.isArray(kept[field])) {
      (value as unknown[]).forEach((item, index) => {
        assertTyped(field, item, (kept[field] as unknown[])[index], `${place}/${index}`);
      });
    } else assertTyped(field, value, kept[field], place);
  }
}

const BOOLEAN_FIELDS = ["canConfirm", "untrustedRepository"];
const STRUCT_FIELDS = ["arguments", "properties", "resolved", "tools"];
const MESSAGE_FIELDS = ["requests", "subject", "action", "resource", "environment", "sandbox", "unreadable"];

function assertTyped(field: string, value: unknown, kept: unknown, place: string): void {
  const isMessage = MESSAGE_FIELDS.includes(field);
  if (isMessage || STRUCT_FIELDS.includes(field)) {
    if (!isObject(value)) throw new TypeError(`${place} must be an object`);
    if (isMessage) assertCarried(value, kept as JsonObject, place);
  } else if (BOOLEAN_FIELDS.includes(field)) {
    if (typeof value !== "boolean") throw new TypeError(`${place} must be a boolean`);
  } else if (typeof value !== "string" || !value.isWellFormed()) {
    throw new TypeError(`${place} must be a string of well-formed Unicode`);
  }
}

function failure(error: GrpcError, url: URL): ServiceError {
  const stated = error.metadata.get("octroi-code")[0]?.toString();
  const isInvalid = error.code === status.INVALID_ARGUMENT || stated === "too_large";
  return new ServiceError(
    stated ?? "unavailable",
    stated ? error.details : `${url.protocol}//${url.host}: ${error.details}`,
    isInvalid ? "mend" : REFUSALS.includes(error.code) ? "stop" : "retry",
  );
}
