// A keyed call whose every answer was lost.
import { setTimeout as sleep } from "node:timers/promises";
import { Octroi } from "../../clients/typescript/src/index.js";
import { relayTo } from "../client/loopback.js";
import { startService } from "../support/service.js";
import { shopBundle, shopCall } from "./policy.js";

const ALLOW_MS = 3000;

let service, relay, client;
beforeAll(async () => {
  service = await startService({ bundle: shopBundle(), config: { limits: { allow: `${ALLOW_MS}ms` } } });
  relay = await relayTo(service.url);
  client = new Octroi({ url: relay.url, token: service.adminToken });
});
afterAll(() => (relay.close(), service.stop()));

async function allowedUnheard() {
  const call = { ...shopCall("order"), idempotencyKey: "k" };
  let lost;
  relay.intercept = async (_, forward) => {
    lost = await forward();
    throw new Error("lost");
  };
  expect((await client.decide(call)).reasons[0].code).toBe("unavailable");
  relay.intercept = undefined;
  expect(lost.allow).toBe(true);
  return { call, lost };
}

test("its allow goes to one of the next attempts", async () => {
  const { call, lost } = await allowedUnheard();
  const decisions = await Promise.all([call, call, call].map((again) => client.decide(again)));
  expect(decisions.map(({ reasons }) => reasons[0].code)).toEqual(["granted", "in_progress", "in_progress"]);
  expect(decisions[0].decisionId).toBe(lost.decisionId);
  expect((await client.decide(call)).reasons[0].code).toBe("in_progress");
});

test("an allow that has expired since is given back, and the call is decided anew", async () => {
  const { call, lost } = await allowedUnheard();
  await sleep(ALLOW_MS);
  const decision = await client.decide(call);
  expect(decision.allow).toBe(true);
  expect(decision.decisionId).not.toBe(lost.decisionId);
  expect((await service.record(lost.decisionId)).outcome.status).toBe("not_run");
});
