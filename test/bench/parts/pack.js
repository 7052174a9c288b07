import { cpSync } from "node:fs";
import { join } from "node:path";
import { policyInput } from "../../../dist/server/decision/input.js";
import { readSettings } from "../../../dist/server/manifest/settings.js";
import { packBundle } from "../../support/bundles.js";
import { repository, tempFolder } from "../../support/files.js";
import { alternate } from "../load.js";
import { startOctroi, withServers } from "../octroi.js";
import { startOpa } from "../peers.js";
import { targets } from "../report.js";
import { packWorkload } from "../workloads.js";

/** OPA gets the same Rego, the same index of grants, and inputs whose targets are already derived. */
async function forOpa({ settings, cases }) {
  const { manifest, policyData } = await readSettings(JSON.stringify({ octroi: settings }));
  const folder = tempFolder({ "data.json": policyData });
  cpSync(join(repository, "bundles/pack"), folder, {
    recursive: true,
    filter: (path) => !path.endsWith("data.yaml"),
  });
  const inputs = cases.map(({ request }) => {
    const call = { ...request, action: { ...request.action, method: "tools/call" } };
    return policyInput(call, manifest.admit(call), { now: Date.now(), verified: false });
  });
  return { folder, path: "mcp/authz/decision", inputs, cases };
}

export default function compareOnPack(options) {
  return withServers(async (own) => {
    const [workload, tenfold] = [packWorkload(200), packWorkload(2000)];
    const octroi = await own(startOctroi(packBundle(workload.settings), workload.cases));
    const larger = await own(startOctroi(packBundle(tenfold.settings), tenfold.cases));
    const opa = await own(startOpa({ ...(await forOpa(workload)), logged: true }));
    const client = octroi.client("Octroi, 200 tools and grants");
    const largerClient = larger.client("Octroi, 2,000 tools and grants");

    const ratio = await alternate([client, largerClient, opa.fromNode], 64, options);
    await octroi.checkRows();
    await larger.checkRows();
    targets([
      ["The pack, client, against OPA with its log", ratio("rate", client, opa.fromNode), "≥", 4.5],
      ["Ten times the tools and grants", ratio("rate", largerClient, client), "≥", 0.8],
    ]);
  });
}
