import { Octroi } from "../../clients/typescript/src/index.js";
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { relayTo } from "../client/loopback.js";
import { deskSettings } from "./policy.js";

/** The service with the desk's settings, for the tests of one file. `relayed` reaches it through `relay`. */
export async function openDesk(changes) {
  const service = await startService({ bundle: packBundle(deskSettings(changes)) });
  const relay = await relayTo(service.url);
  const token = await service.token("enforcer");
  const [client, relayed] = [service, relay].map(({ url }) => new Octroi({ url, token }));
  afterEach(() => (relay.intercept = undefined));
  afterAll(() => Promise.all([relay.close(), service.stop()]));
  const outcomeOf = async (decisionId) => (await service.record(decisionId)).outcome;
  return { service, client, relay, relayed, outcomeOf };
}
