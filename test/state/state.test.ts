// One suite for every store. On PostgreSQL, `one` and `other` are two replicas.
import { packBundle } from "../support/bundles.js";
import { PATIENT, startService } from "../support/service.js";
import { approvalCases } from "./approvals.js";
import { blockCases } from "./blocks.js";
import { budgetCases } from "./budgets.js";
import { idempotencyCases } from "./idempotency.js";
import { labelCases } from "./labels.js";
import { lastingCases, lastingOffice } from "./lasting.js";
import { outcomeCases } from "./outcomes.js";
import { ticketCases } from "./tickets.js";

const bundle = packBundle(lastingOffice());

describe.each(["postgres", "pglite"])("on %s", (store) => {
  const replicas = {};
  beforeAll(async () => {
    replicas.one = await startService({ store, bundle, config: PATIENT });
    const { databaseUrl } = replicas.one;
    replicas.other = databaseUrl ? await startService({ databaseUrl, config: PATIENT }) : replicas.one;
  });
  afterAll(() => Promise.all([replicas.one.stop(), replicas.other.stop()]));

  describe("outcomes", () => outcomeCases(replicas));
  describe("idempotency", () => idempotencyCases(replicas));
  describe("tickets", () => ticketCases(replicas));
  describe("approvals", () => approvalCases(replicas));
  describe("budgets", () => budgetCases(replicas));
  describe("labels", () => labelCases(replicas));
  describe("blocks", () => blockCases(replicas));
  // These come last, since they change the bundle.
  describe("lasting approvals", () => lastingCases(replicas, store));
});
