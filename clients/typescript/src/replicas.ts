import { messageOf, remedyFor, ServiceError } from "./errors.js";
import { httpTransport } from "./http.js";
import type { JsonCodec } from "./json.js";
import type { Credentials, Transport } from "./transport.js";

/** The replicas as one transport. It keeps to the one that last answered, and shares the time among those left. */
export function connectReplicas(
  urls: readonly string[],
  credentials: Credentials,
  json: JsonCodec,
): Transport {
  const replicas = urls.map((url) => connect(url, credentials, json));
  let preferred = 0;

  return {
    async call(method, body, timeoutMs) {
      const deadline = performance.now() + timeoutMs;
      for (let index = preferred, left = replicas.length; ; index = (index + 1) % replicas.length) {
        try {
          const answer = await replicas[index]!.call(method, body, (deadline - performance.now()) / left);
          preferred = index;
          return answer;
        } catch (error) {
          if (--left === 0 || remedyFor(error) !== "retry") throw error;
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
