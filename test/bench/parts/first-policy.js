import { tempFolder } from "../../support/files.js";
import { alternate } from "../load.js";
import { firstPolicy, firstPolicyBundle, startOctroi, withServers } from "../octroi.js";
import { startCerbos, startOpa } from "../peers.js";
import { targets } from "../report.js";
import { firstPolicyCases } from "../workloads.js";

export default function compareOnFirstPolicy(options) {
  return withServers(async (own) => {
    const cases = firstPolicyCases();
    const inputs = cases.map(({ request: { subject, action, resource, environment } }) => ({
      tool: action.name,
      arguments: action.arguments,
      user: { id: subject.id, role: subject.roles[0], tenant: subject.tenant },
      resource,
      ...environment,
    }));
    const forOpa = {
      folder: tempFolder({ "authz.rego": firstPolicy }),
      path: "mcp/authz/allow",
      inputs,
      cases,
    };
    const octroi = await own(startOctroi(firstPolicyBundle(), cases));
    const opa = await own(startOpa({ ...forOpa, logged: true }));
    const unlogged = await own(startOpa(forOpa));
    const cerbos = await own(startCerbos(cases));
    const bare = octroi.bare("Octroi, raw sockets");
    const http = octroi.client("Octroi, TypeScript client over HTTP");
    const grpc = octroi.client("Octroi, TypeScript client over gRPC", octroi.service.grpcUrl);

    const busy = await alternate([bare, http, grpc, opa, opa.fromNode, unlogged, cerbos], 64, options);
    const alone = await alternate([bare, opa, cerbos], 1, { ...options, seconds: options.seconds / 2 });
    await octroi.checkRows();
    targets([
      ["HTTP, against OPA with its log", busy("rate", bare, opa), "≥", 1.5],
      ["HTTP, against Cerbos", busy("rate", bare, cerbos), "≥", 2.5],
      ["Client over HTTP, against OPA with its log", busy("rate", http, opa.fromNode), "≥", 3],
      ["Client over gRPC, against OPA with its log", busy("rate", grpc, opa.fromNode), "≥", 2],
      ["p99 at 64 callers, against OPA with its log", busy("p99", bare, opa), "≤", 1],
      ["p50 with one caller, against OPA with its log", alone("p50", bare, opa), "≤", 2],
    ]);
  });
}
