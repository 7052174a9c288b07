// A listener for probes alone, in plain HTTP: an orchestrator can't show a client certificate.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Address, hostAndPort, type Service } from "../service.js";
import { setCommonHeaders } from "./send.js";

/** Resolves to its URL. It answers with a status alone, and stays open while the other listeners drain. */
export async function listenProbes(service: Service, address: Address): Promise<string> {
  function statusOf(path: string | undefined): number {
    if (path === "/readyz") return service.notReady() ? 503 : 200;
    return path === "/healthz" ? 200 : 404;
  }

  const server = createServer((request, response) => {
    setCommonHeaders(request, response);
    response.writeHead(statusOf(request.url!.split("?")[0]), { connection: "close" }).end();
  });
  await once(server.setTimeout(service.limits.receiveMs).listen(address), "listening");
  return `http://${hostAndPort({ ...address, port: (server.address() as AddressInfo).port })}`;
}
