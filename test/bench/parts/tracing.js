import { packBundle } from "../../support/bundles.js";
import { startCollector } from "../../support/collector.js";
import { alternate } from "../load.js";
import { firstPolicyBundle, startOctroi, withServers } from "../octroi.js";
import { targets } from "../report.js";
import { firstPolicyCases } from "../workloads.js";
import { connect, proxy, settings } from "./tool-call.js";

/** Every call is sampled. The cheapest decision is where a span weighs most. */
export default function measureTracing(options) {
  return withServers(async (own) => {
    async function contenders(name, env) {
      const first = await own(startOctroi(firstPolicyBundle(), firstPolicyCases(), env));
      const { service, token } = await own(startOctroi(packBundle(settings), [], env));
      const proxyEnv = { ...env, OCTROI_URL: service.url, OCTROI_TOKEN: token };
      return {
        decide: first.client(`Decide, ${name}`),
        call: await own(connect(`Through the proxy, ${name}`, proxy, proxyEnv)),
        output: () => [...first.service.output, ...service.output],
      };
    }
    const collector = await own(startCollector());
    const [off, on] = [await contenders("untraced"), await contenders("traced", collector.env)];
    const ratio = await alternate([off.decide, on.decide, off.call, on.call], 64, options);
    if (collector.requests.length === 0) throw new Error("no span reached the collector");
    const losses = on.output().filter((line) => line.includes("tracing:"));
    targets([
      ["Decide with tracing on, against off", ratio("rate", on.decide, off.decide), "≥", 0.75],
      ["The same for a call through the proxy", ratio("rate", on.call, off.call), "≥", 0.75],
      ["The service's warnings of lost spans", losses.length, "≤", 0, ""],
    ]);
  });
}
