import { randomUUID } from "node:crypto";
import { Octroi } from "octroi/client";
import { packBundle } from "../../support/bundles.js";
import { releaseOf } from "../../support/release.js";
import { startService } from "../../support/service.js";
import { alternate, indexed } from "../load.js";
import { withServers } from "../octroi.js";
import { targets } from "../report.js";

const result = "A line of an ordinary report, with nothing in it to mask.\n".repeat(18);

const schema = { type: "object", properties: { n: { type: "integer" } } };
const settings = {
  servers: { echo: { owner: "platform", tools: { echo: { capability: "echo", kind: "read", schema } } } },
  grants: [{ id: "echo", roles: ["analyst"], capabilities: ["echo"] }],
};

async function contendersOn(name, service, Client, settle) {
  const client = new Client({ url: service.url, token: await service.token("enforcer"), timeoutMs: 30_000 });
  async function call(n, idempotencyKey) {
    const { decisionId, allow, reasons } = await client.decide({
      subject: { id: "u-17", roles: ["analyst"] },
      action: { name: "echo", arguments: { n } },
      environment: { server: "echo" },
      idempotencyKey,
    });
    if (!allow) throw new Error(`${name}: ${reasons[0].message}`);
    const screened = await client.complete({ decisionId, status: "ok", result });
    if (screened.result !== result) throw new Error(`${name}: ${screened.result}`);
  }
  return {
    plain: { name, settle, caller: () => ({ ask: (n) => call(n) }) },
    keyed: { name: `${name}, keyed`, settle, caller: () => ({ ask: (n) => call(n, randomUUID()) }) },
    stop: () => client.close(),
  };
}

/** As fast as the release, within the noise of a run. */
const NO_SLOWER = 0.95;

/** Decide and complete with a result of 1 KiB, against the last release. Each has its own client and its own pack. */
export default function compareWithRelease(options) {
  return withServers(async (own) => {
    const service = await own(startService({ bundle: packBundle(settings) }));
    const { start, folder, client } = await releaseOf();
    const release = await own(start({ bundle: packBundle(settings, { from: folder }) }));
    const now = await own(contendersOn("Octroi", service, Octroi, () => indexed(service)));
    const then = await own(
      contendersOn("The release", release, (await client()).Octroi, () => indexed(release)),
    );

    const busy = await alternate([now.plain, then.plain, now.keyed, then.keyed], 64, options);
    const alone = await alternate([now.plain, then.plain], 1, { ...options, seconds: options.seconds / 2 });
    targets([
      ["Decide and complete, against the release", busy("rate", now.plain, then.plain), "≥", 1.25],
      ["The same with one caller", alone("rate", now.plain, then.plain), "≥", NO_SLOWER],
      ["The same with keyed calls of one subject", busy("rate", now.keyed, then.keyed), "≥", NO_SLOWER],
    ]);
  });
}
