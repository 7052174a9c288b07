// Each fault resolves once its cause is gone. `prepare` runs before the clients start.
import { setTimeout as sleep } from "node:timers/promises";
import {
  commitOnStandby,
  crash,
  promote,
  restart,
  setDiskFull,
  startStandby,
  whileFrozen,
} from "./database.js";
import { flood } from "./flood.js";
import { shopBundle } from "./policy.js";
import { DATABASE_MS } from "./site.js";

// What a group commit, a claim, an outcome and a redemption send. The last two are a row's type.
const COMMITS = ["\x1flook\x1f", "INSERT INTO octroi.claims", "\x1foutcome\x1f", "\x1fredemption\x1f"];

/** A fault that is `felt` must make some call fail, or the round has shown nothing. */
export const FAULTS = {
  "kill a replica": {
    felt: true,
    async inject({ site, between }) {
      const index = between(0, 1);
      await site.replicas[index].kill();
      await site.startReplica(index);
    },
  },

  "crash PostgreSQL": {
    felt: true,
    async inject({ site, between }) {
      crash(site.clusters[0]);
      await sleep(between(100, 500));
      await restart(site.clusters[0]);
    },
  },

  "freeze PostgreSQL": {
    felt: true,
    inject: ({ site, between }) =>
      whileFrozen(site.clusters[0], () => sleep(between(3.2 * DATABASE_MS, 7 * DATABASE_MS))),
  },

  "lose acknowledgements": {
    async inject({ site, between, ledger }) {
      for (const text of COMMITS) {
        for (let left = between(2, 5); left > 0; left--) {
          const late = sleep(10_000, "late", { ref: false });
          if ((await Promise.race([site.relay.cutAfterCommitOf(text), late])) === "late")
            return void ledger.objections.push(`no commit of ${JSON.stringify(text)} came to be cut`);
        }
      }
    },
  },

  "promote the standby": {
    felt: true,
    async prepare(site) {
      site.clusters.push(await startStandby(site.clusters[0]));
      await commitOnStandby(site.clusters[0]);
    },
    async inject({ site, between }) {
      const [primary, standby] = site.clusters;
      site.relay.moveTo(standby.port);
      crash(primary);
      await sleep(between(1.5 * DATABASE_MS, 2 * DATABASE_MS));
      await promote(standby);
      site.clusters.shift().remove();
    },
  },

  "fill the disk": {
    felt: true,
    async inject({ site, between }) {
      await setDiskFull(site.clusters[0], true);
      await sleep(between(300, 900));
      await setDiskFull(site.clusters[0], false);
    },
  },

  "swap bundles": {
    prepare: () => shopBundle(),
    async inject({ site, between, prepared }) {
      const anyReplica = () => site.replicas[between(0, 1)];
      const { revision } = await anyReplica().push(prepared);
      await anyReplica().ok("POST", "/v1/bundles/rollback");
      await anyReplica().ok("POST", `/v1/bundles/${revision}/activate`);
    },
  },

  overload: { inject: flood },
};
