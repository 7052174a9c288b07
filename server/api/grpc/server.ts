import type { ServerHttp2Stream } from "node:http2";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import type { Hold } from "../../access/capacity.js";
import { type Caller, callerWithRight } from "../../access/rights.js";
import { sessionIdOf } from "../../access/sign-in/secret.js";
import { bearerOf } from "../../access/tokens.js";
import { tooLarge } from "../../decision/requests.js";
import { type ErrorKind, OctroiError } from "../../errors.js";
import { authenticate } from "../authenticate.js";
import { NATIVE_CALLS } from "../native.js";
import { type Address, hostAndPort, type Listener, type Service, type Tls } from "../service.js";
import { inTurn } from "../turns.js";
import { encodeAnswer, incomingOf, type Method, pathOf } from "./messages.js";
import { addHealth, addReflection } from "./standard.js";
import { trackStreams } from "./streams.js";

export const GRPC_STATUS: Record<ErrorKind, grpc.status> = {
  invalid: grpc.status.INVALID_ARGUMENT,
  unauthenticated: grpc.status.UNAUTHENTICATED,
  forbidden: grpc.status.PERMISSION_DENIED,
  not_found: grpc.status.NOT_FOUND,
  conflict: grpc.status.FAILED_PRECONDITION,
  too_large: grpc.status.RESOURCE_EXHAUSTED,
  overloaded: grpc.status.RESOURCE_EXHAUSTED,
  unavailable: grpc.status.UNAVAILABLE,
};

const IDLE_MS = 300_000;
/** How long a call may take once it has arrived, on a connection that is past its age. */
const GRACE_MS = 30_000;
const MAX_STREAMS = 1024;
/** A message starts with one byte of flags and four of length. */
const PREFIX_BYTES = 5;

export async function listenGrpc(
  service: Service,
  address: Address,
  tls: Tls | undefined,
  maxAgeMs: number,
): Promise<Listener> {
  // The library's own log would repeat, in another format, what is reported here.
  grpc.setLogVerbosity(grpc.logVerbosity.NONE);
  const { requestBytes, batchBytes, resultBytes, receiveMs } = service.limits;
  const maxBytes = Math.max(requestBytes, batchBytes, resultBytes);
  const streams = trackStreams();
  const server = new grpc.Server({
    "grpc.max_receive_message_length": maxBytes,
    "grpc.max_concurrent_streams": MAX_STREAMS,
    "grpc.max_connection_idle_ms": IDLE_MS,
    // A balancer picks a replica for each connection, so a client reaches a new one only by connecting again.
    "grpc.max_connection_age_ms": maxAgeMs,
    "grpc.max_connection_age_grace_ms": receiveMs + GRACE_MS,
    // A peer that answers no ping has gone, or never spoke HTTP/2.
    "grpc.keepalive_time_ms": receiveMs,
    "grpc.keepalive_timeout_ms": receiveMs,
    "grpc.enable_channelz": 0,
    interceptors: [admissionInterceptor(service, maxBytes), streams.interceptor],
  });
  const asIs = (bytes: Buffer): Buffer => bytes;
  for (const method of Object.keys(NATIVE_CALLS) as Method[]) {
    const handler: grpc.handleUnaryCall<Buffer, Buffer> = (call, done) =>
      void answer(service, method, call).then(
        (bytes) => done(null, bytes),
        (error: unknown) => done(statusOf(service.report(error))),
      );
    server.register(pathOf(method), handler, asIs, asIs, "unary");
  }
  const stopHealth = addHealth(server, () => service.notReady() === undefined);
  addReflection(server);

  const port = await promisify(server.bindAsync.bind(server))(hostAndPort(address), credentialsOf(tls));
  return {
    url: `${tls ? "grpcs" : "grpc"}://${hostAndPort({ ...address, port })}`,
    async drain() {
      stopHealth();
      const closed = promisify(server.tryShutdown.bind(server))();
      // Lets watchers be sent NOT_SERVING first.
      await setImmediate();
      streams.endAll();
      await closed;
    },
  };
}

async function answer(
  service: Service,
  method: Method,
  stream: grpc.ServerUnaryCall<Buffer, Buffer>,
): Promise<Buffer> {
  const { metadata, request } = stream;
  const call = NATIVE_CALLS[method];
  const caller = callerWithRight(await authenticate(service, header(metadata, "authorization")), ["decide"]);
  if (request.length > service.limits[call.limit]) throw tooLarge("the request", service.limits[call.limit]);
  const [held, unread] = [service.capacity.bytes.hold(caller.id), service.capacity.bytes.hold(caller.id)];
  held.take(request.length);
  try {
    const origin = { caller, api: "grpc", traceparent: header(metadata, "traceparent"), unread } as const;
    const run = (): Promise<object> => call.run(service, origin, incomingOf(method, request));
    const isAbandoned = () => stream.cancelled;
    const bytes = encodeAnswer(method, await inTurn(caller.id, call.limit, request.length, isAbandoned, run));
    unread.set(bytes.length);
    return bytes;
  } finally {
    held.set(0);
    // grpc-js also calls a call cancelled once its answer has left.
    if (stream.cancelled) unread.set(0);
    else stream.once("cancelled", () => unread.set(0));
  }
}

/**
 * Authenticates a call before its message is read, and refuses a message that is too slow or too large for its
 * caller's capacity.
 */
function admissionInterceptor(service: Service, maxBytes: number): grpc.ServerInterceptor {
  return ({ path }, call) => {
    if (!path.startsWith("/octroi.")) return new grpc.ServerInterceptingCall(call);
    // grpc-js buffers whole messages, with no public way to count or stop the bytes, so use its stream.
    const { stream } = call as unknown as { stream: ServerHttp2Stream };
    let held: Hold | undefined;
    const timer = setTimeout(
      () => refuse(new OctroiError("too_slow", "the request took too long to arrive")),
      service.limits.receiveMs,
    );

    function count(chunk: Buffer): void {
      try {
        // grpc-js would refuse it too, but with the status of an overload and no code of ours.
        if (held!.amount === 0 && chunk.length >= PREFIX_BYTES && chunk.readUInt32BE(1) > maxBytes)
          throw tooLarge("the request", maxBytes);
        held!.take(chunk.length);
      } catch (error) {
        refuse(error);
      }
    }

    function stopWatching(): void {
      clearTimeout(timer);
      stream.off("data", count);
      held?.set(0);
    }

    function refuse(error: unknown): void {
      stopWatching();
      call.sendStatus(statusOf(service.report(error)));
      stream.removeAllListeners("data").resume().close();
    }

    const listener: grpc.ServerListener = {
      onReceiveMetadata(metadata, next) {
        try {
          held = service.capacity.bytes.hold(senderOf(service, metadata).id);
        } catch (error) {
          return refuse(error);
        }
        stream.prependListener("data", count);
        next(metadata);
      },
      onReceiveHalfClose(next) {
        stopWatching();
        next();
      },
      onCancel: stopWatching,
    };
    return new grpc.ServerInterceptingCall(call, { start: (next) => next(listener) });
  };
}

/** Whose capacity a message counts against as it arrives. A session is looked up only once it has arrived. */
function senderOf({ key, tokens }: Service, metadata: grpc.Metadata): Pick<Caller, "id"> {
  const secret = bearerOf(header(metadata, "authorization"));
  const id = sessionIdOf(key, secret);
  return id ? { id } : callerWithRight([tokens.authenticate(secret)], ["decide"]);
}

function header(metadata: grpc.Metadata, name: string): string | undefined {
  return metadata.get(name)[0] as string | undefined;
}

function statusOf({ kind, code, message }: OctroiError): grpc.StatusObject {
  const metadata = new grpc.Metadata();
  metadata.set("octroi-code", code);
  return { code: GRPC_STATUS[kind], details: message.toWellFormed(), metadata };
}

function credentialsOf(tls: Tls | undefined): grpc.ServerCredentials {
  if (!tls) return grpc.ServerCredentials.createInsecure();
  const pair = { private_key: tls.key, cert_chain: tls.cert };
  return grpc.ServerCredentials.createSsl(tls.clientCa ?? null, [pair], tls.clientCa !== undefined);
}
