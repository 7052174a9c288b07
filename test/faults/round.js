import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { objectionsTo } from "./checks.js";
import { FAULTS } from "./faults.js";
import { shopCall } from "./policy.js";
import { newLedger, startTraffic } from "./traffic.js";

const RECOVERY_MS = 30_000;

function seeded(seed) {
  let draws = 0;
  return (least, most) =>
    least + (hash("sha256", `${seed} ${draws++}`, "buffer").readUInt32BE() % (most - least + 1));
}

/** Every fault comes once, in a seeded order, before any comes again. */
export function schedule(seed, rounds) {
  const between = seeded(seed);
  let deck = [];
  return Array.from({ length: rounds }, (_, index) => {
    if (deck.length === 0) deck = Object.keys(FAULTS);
    const [name] = deck.splice(between(0, deck.length - 1), 1);
    return { name, fault: FAULTS[name], between: seeded(`${seed} ${index}`) };
  });
}

export async function playRound(site, { fault, between }) {
  const prepared = await fault.prepare?.(site);
  await untilServing(site);
  const ledger = newLedger();
  const traffic = startTraffic(site, ledger);
  let recoveryMs;
  try {
    await sleep(between(150, 400));
    await fault.inject({ site, between, prepared, ledger, traffic });
    recoveryMs = await recover(site, ledger, traffic);
  } finally {
    await traffic.stop();
  }
  const { allows, failures } = ledger;
  if (fault.felt && failures === 0) ledger.objections.push("no call failed, so the fault did not happen");
  return {
    ledger,
    allows: allows.length,
    failures,
    recoveryMs,
    objections: await objectionsTo(site, ledger),
  };
}

async function recover(site, ledger, traffic) {
  const started = performance.now();
  await untilServing(site).catch((error) =>
    ledger.objections.push(`a replica did not recover: ${error.message}`),
  );
  const recoveryMs = performance.now() - started;
  for (const name of await traffic.stuckAfter(RECOVERY_MS)) ledger.objections.push(`a ${name} call is stuck`);
  return recoveryMs;
}

/** Clients would hide a dead replica behind a live one, so each is asked itself. */
function untilServing(site) {
  const serves = async (replica) => {
    await replica.ok("GET", "/readyz");
    for (const tool of ["look", "refund"]) {
      const { allow, reasons } = await replica.decide(shopCall(tool));
      if (!allow) throw new Error(reasons[0].message);
    }
  };
  return Promise.all(site.replicas.map((replica) => eventually(() => serves(replica), RECOVERY_MS)));
}
