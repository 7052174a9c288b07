// One seeded pass over every fault, then proof that its checks can fail.
import { Octroi } from "../../dist/clients/typescript/src/index.js";
import { sql } from "../support/service.js";
import { objectionsTo } from "./checks.js";
import { FAULTS } from "./faults.js";
import { shopCall } from "./policy.js";
import { playRound, schedule } from "./round.js";
import { buildSite } from "./site.js";
import { agentOf, newLedger, timed } from "./traffic.js";

const ROUND_MS = 180_000;

let site;
beforeAll(async () => void (site = await buildSite()), ROUND_MS);
afterAll(() => site?.remove());

test.each(schedule(1, Object.keys(FAULTS).length))(
  "$name: nothing is lost",
  async (round) => {
    const { allows, objections } = await playRound(site, round);
    expect(objections).toEqual([]);
    expect(allows).toBeGreaterThan(0);
  },
  ROUND_MS,
);

test("the checks object to a hang, a doubled effect, a shared allow and deleted rows", async () => {
  const ledger = newLedger();
  const client = new Octroi({ url: site.replicas[0].url, token: site.tokens.agents });
  const agent = agentOf(client, ledger, new AbortController().signal);
  const call = { ...shopCall("order", "twice"), idempotencyKey: "k" };
  await agent.runUntil("duplicate", call);
  expect(await objectionsTo(site, ledger)).toEqual([]);

  const [id] = ledger.allows;
  await timed(ledger, "a call", 0, new Promise((resolve) => setTimeout(resolve, 2100)));
  agent.act(call);
  ledger.allows.push(id);
  await sql(site.clusters[0].url, "DELETE FROM octroi.records WHERE $1 IN (id, decision)", [id]);
  expect(new Set(await objectionsTo(site, ledger))).toEqual(
    new Set([
      "a call hung past its 0 ms",
      "the side effect of twice ran 2 times, not at most 1",
      `the allow ${id} was given twice`,
      `the allow ${id} has 0 rows`,
      `the outcome ${id} has 0 rows`,
      expect.stringMatching(/^the record does not verify: ./),
    ]),
  );
});
