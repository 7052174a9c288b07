// Two replicas on one durable cluster, behind a relay.
import { Octroi } from "../../dist/clients/typescript/src/index.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";
import { fitDiskFullTriggers, startPrimary } from "./database.js";
import { shopBundle } from "./policy.js";
import { startRelay } from "./relay.js";

export const DATABASE_MS = 1000;
export const CLIENT_MS = 3000;
export const IN_FLIGHT = 512;
export const MEMORY_CAP = { NODE_OPTIONS: "--max-old-space-size=192" };

const config = { limits: { database: `${DATABASE_MS}ms`, decisions_in_flight: IN_FLIGHT } };

export async function buildSite() {
  const primary = await startPrimary();
  const relay = await startRelay(primary.port);
  const addresses = [];
  const site = {
    /** The primary comes first. */
    clusters: [primary],
    relay,
    replicas: [],
    tokens: {},

    /** A replica keeps its ports when it is started again. */
    async startReplica(index) {
      addresses[index] ??= { http: `127.0.0.1:${await freePort()}`, grpc: `127.0.0.1:${await freePort()}` };
      const { http, grpc } = addresses[index];
      const options = { databaseUrl: relay.url, config, http, args: ["--grpc", grpc], env: MEMORY_CAP };
      site.replicas[index] = await startService(options);
    },

    /** One client over HTTP and one over gRPC. Each begins with a replica of its own. */
    connect(token) {
      const urls = [site.replicas.map(({ url }) => url), site.replicas.map((it) => it.grpcUrl).reverse()];
      return urls.map((url) => new Octroi({ url, token, timeoutMs: CLIENT_MS }));
    },

    /** What `octroi audit verify` asks. */
    async brokenChains(since) {
      const { intact, rows, faults } = await site.replicas[0].ok("POST", "/v1/audit/verify", {
        body: { since },
      });
      return intact && rows > 0 ? [] : [`the record does not verify: ${JSON.stringify({ rows, faults })}`];
    },

    async remove() {
      await Promise.all(site.replicas.map((replica) => replica.kill()));
      relay.close();
      for (const cluster of site.clusters) cluster.remove();
    },
  };
  await open(site).catch(async (error) => {
    await site.remove();
    throw error;
  });
  return site;
}

async function open(site) {
  await site.startReplica(0);
  await fitDiskFullTriggers(site.clusters[0]);
  await site.replicas[0].push(shopBundle());
  for (const name of ["agents", "flood"]) site.tokens[name] = await site.replicas[0].token("enforcer");
  await site.startReplica(1);
}
