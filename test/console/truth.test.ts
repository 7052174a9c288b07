// What the console says, against what the service then does. People use two replicas of one PostgreSQL.
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { approvalCases, blockCases } from "./cases/answers.js";
import { decisionCases } from "./cases/decisions.js";
import { policyCases } from "./cases/policies.js";
import { policy, stageOf } from "./cases/stage.js";
import { launch } from "./browser.js";

const stage = stageOf();

beforeAll(async () => {
  stage.one = await startService({ bundle: packBundle(policy, { revision: "first" }) });
  [stage.other, stage.browser] = await Promise.all([
    startService({ databaseUrl: stage.one.databaseUrl }),
    launch(),
  ]);
});
afterEach(async () => {
  await Promise.all(stage.pages.splice(0).map((page) => page.close()));
  expect(stage.faults.splice(0).filter((fault) => !fault.startsWith("Failed to load resource"))).toEqual([]);
});
afterAll(() => Promise.all([stage.one.stop(), stage.other.stop(), stage.browser.close()]));

describe("approvals", () => approvalCases(stage));
describe("blocks", () => blockCases(stage));
describe("decisions", () => decisionCases(stage));
describe("policy", () => policyCases(stage));
