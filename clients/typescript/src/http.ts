import http from "node:http";
import { urlToHttpOptions } from "node:url";
import { codeOf, messageOf, ServiceError, unavailable } from "./errors.js";
import { isObject, type JsonCodec } from "./json.js";
import { type Credentials, HTTP_PATHS, type Transport } from "./transport.js";

const MAX_ANSWER_BYTES = 128 * 1024 * 1024;

interface Answer {
  status: number;
  text: string;
}

export function httpTransport(url: URL, { token, tls }: Credentials, json: JsonCodec): Transport {
  // The hook starts for every call, and TLS is slow to load.
  const { Agent } = url.protocol === "https:" ? process.getBuiltinModule("node:https") : http;
  const agent = new Agent({ keepAlive: true, ...tls });
  const { protocol, hostname, port } = urlToHttpOptions(url);
  const prefix = url.pathname.replace(/\/$/, "");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };

  return {
    async call(method, body, timeoutMs) {
      const path = prefix + HTTP_PATHS[method];
      const target = { protocol, hostname, port, agent, method: "POST", path, headers };
      const { status, text } = await post(target, body, timeoutMs).catch((error) => {
        throw unavailable(`${url.origin}: ${messageOf(error)}`);
      });
      let answer: unknown;
      try {
        answer = json.parse(text);
      } catch {
        throw failure(status, { detail: `${url.origin} answered ${status} with a body that is not JSON` });
      }
      if (status !== 200) throw failure(status, answer);
      return answer;
    },
    close: () => agent.destroy(),
  };
}

function post(target: http.RequestOptions, body: string, timeoutMs: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const deadline = performance.now() + timeoutMs;
    const request = http.request(target, (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        if ((size += chunk.length) > MAX_ANSWER_BYTES) request.destroy(new Error("the answer is too large"));
      });
      response.on("end", () =>
        resolve({ status: response.statusCode!, text: Buffer.concat(chunks).toString() }),
      );
      response.on("error", reject);
    });
    const timer = setTimeout(() => request.destroy(new Error("no answer in time")), timeoutMs);
    request.on("close", () => clearTimeout(timer));
    request.on("error", (error) => {
      // The service may close an idle connection just as it is taken from the pool.
      const wasStale = request.reusedSocket && codeOf(error) === "ECONNRESET";
      if (wasStale) resolve(post(target, body, deadline - performance.now()));
      else reject(error);
    });
    request.end(body);
  });
}

function failure(status: number, problem: unknown): ServiceError {
  const { code, detail } = isObject(problem) ? problem : {};
  const isRefusal = status >= 400 && status < 500 && status !== 408 && status !== 429;
  return new ServiceError(
    typeof code === "string" ? code : status === 413 ? "too_large" : "unavailable",
    typeof detail === "string" ? detail : `the service answered ${status}`,
    status === 400 || status === 413 ? "mend" : isRefusal ? "stop" : "retry",
  );
}
