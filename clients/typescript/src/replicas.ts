import { messageOf, remedyFor, ServiceError } from "./errors.js";
import { httpTransport } from "./http.js";
import type { JsonCodec } from "./json.js";
import type { Credentials, Transport } from "./transport.js";

const LEAST_TIME_MS = 10;

/** The replicas as one transport. It prefers the one that last answered, and divides the timeout among the rest. */
export function connectReplicas(
  urls: readonly string[],
  credentials: Credentials,
  json: JsonCodec,
): Transport {
  const replicas = urls.map((url) => connect(url, credentials, json));
  // A lone replica is asked twice, since an allow whose answer was lost would keep its idempotency key.
  const attempts = Math.max(replicas.length, 2);
  let preferred = 0;

  return {
    async call(method, body, timeoutMs) {
      const deadline = performance.now() + timeoutMs;
      for (let attempt = 0, first = preferred; ; attempt++) {
        const index = (first + attempt) % replicas.length;
        const share = (deadline - performance.now()) / Math.max(replicas.length - attempt, 1);
        try {
          const answer = await replicas[index]!.call(method, body, share);
          preferred = index;
          return answer;
        } catch (error) {
          const hasTime = deadline - performance.now() > LEAST_TIME_MS;
          if (attempt + 1 === attempts || remedyFor(error) !== "retry" || !hasTime) throw error;
        }
      }
    },
    close: () => replicas.forEach((replica) => replica.close()),
  };
}

function connect(address: string, credentials: Credentials, json: JsonCodec): Transport {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^(http|grpc)s?:$/.test(url.protocol)) {
    throw new TypeError(
      `The service's URL must start with http://, https://, grpc:// or grpcs://: ${address}`,
    );
  }
  return url.protocol.startsWith("http")
    ? httpTransport(url, credentials, json)
    : lazyGrpc(url, credentials, json);
}

function lazyGrpc(url: URL, credentials: Credentials, json: JsonCodec): Transport {
  let loading: Promise<Transport> | undefined;
  const load = () =>
    import("./grpc/transport.js").then(
      ({ grpcTransport }) => grpcTransport(url, credentials, json),
      (error) => {
        const cure = "gRPC needs `npm install @grpc/grpc-js @bufbuild/protobuf`";
        throw new ServiceError("unavailable", `${cure}: ${messageOf(error)}`, "stop");
      },
    );
  return {
    call: async (...request) => (await (loading ??= load())).call(...request),
    close: () => void loading?.then((transport) => transport.close()).catch(() => {}),
  };
}
