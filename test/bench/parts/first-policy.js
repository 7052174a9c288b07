import { tempFolder } from "../../support/files.js";
import { startService } from "../../support/service.js";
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
    const cerbos = await own(startCerbos(cases));
    const bare = octroi.bare("Octroi, raw sockets");
    const second = await own(startService({ databaseUrl: octroi.service.databaseUrl }));
    const two = octroi.bare("Octroi, raw sockets, two replicas", [octroi.service, second]);
    const http = octroi.client("Octroi, TypeScript client over HTTP");
    const grpc = octroi.client("Octroi, TypeScript client over gRPC", octroi.service.grpcUrl);

    const busy = await alternate([bare, two, opa, http, grpc, opa.fromNode, cerbos], 64, options);
    await alternate([bare, opa], 1, { ...options, seconds: options.seconds / 2 });
    await octroi.checkRows();
    targets([
      ["HTTP, against OPA with its log", busy("rate", bare, opa), "≥", 1.3],
      ["Client over HTTP, against OPA with its log", busy("rate", http, opa.fromNode), "≥", 2.3],
    ]);
  });
}
