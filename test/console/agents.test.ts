// What the console says of a coding agent's calls, against what the service decides. The calls come through the real hook.
import { approvalCases } from "./agents/approvals.js";
import { searchCases } from "./agents/search.js";
import { agentStage } from "./agents/stage.js";
import { toolCases } from "./agents/tools.js";
import { trialCases } from "./agents/trials.js";

const stage = agentStage();

beforeAll(() => stage.start());
afterEach(async () => {
  await stage.reset();
  expect(stage.faults.splice(0).filter((fault) => !fault.startsWith("Failed to load resource"))).toEqual([]);
});
afterAll(() => Promise.all([stage.one.stop(), stage.browser.close()]));

describe("search:", () => searchCases(stage));
describe("approvals:", () => approvalCases(stage));
describe("trials:", () => trialCases(stage));
describe("tools:", () => toolCases(stage));
