import { setTimeout as sleep } from "node:timers/promises";
import { shopCall } from "./policy.js";
import { IN_FLIGHT } from "./site.js";
import { timed } from "./traffic.js";

const BATCH = 64;
const WAVES = 3;

/** One token offers ten times what a replica takes, in waves, while the agents' token must still be served. */
export async function flood({ site, ledger, traffic }) {
  const clients = site.connect(site.tokens.flood);
  let shed = 0;

  async function offer(client, tool) {
    const calls = Array.from({ length: BATCH }, () => client.decide(shopCall(tool)));
    for (const { allow, decisionId, reasons } of await Promise.all(calls)) {
      if (allow) ledger.allows.push(decisionId);
      else if (reasons[0].message.includes("are in progress")) shed++;
    }
  }

  let served;
  const serving = traffic.stuckAfter(20_000).then((stuck) => (served = stuck));
  for (let wave = 0; wave < WAVES || !served; wave++) {
    const batches = [];
    for (let index = 0; index < (10 * IN_FLIGHT) / BATCH; index++) {
      batches.push(offer(clients[index % 2], index % 4 < 2 ? "refund" : "look"));
      // Calls that are made in one turn of the event loop would travel as one batch.
      if (index % 2 === 1) await sleep(0);
    }
    await timed(ledger, "the flood", 10_000, Promise.all(batches));
  }
  for (const client of clients) client.close();

  for (const name of await serving) ledger.objections.push(`the flood starved another token's ${name} calls`);
  if (shed === 0) ledger.objections.push("nothing of the flood was shed");
}
