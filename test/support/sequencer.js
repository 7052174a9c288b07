import Sequencer from "@jest/test-sequencer";

/** The suites that take longest, though their files are small. Longest first. */
const SLOW = [
  "package/install",
  "upgrade/upgrade",
  "state/state",
  "docs/readme",
  "access/sign-in",
  "console/agents",
  "control/rollout",
  "bundle/commands",
  "console/truth",
  "scenarios/guards",
  "authoring/profiles",
];

const rank = ({ path }) => SLOW.toReversed().findIndex((name) => path.endsWith(`/test/${name}.test.ts`));

/** On a fresh clone jest orders suites by file size. A slow one that started last would leave the other workers idle. */
export default class extends Sequencer {
  async sort(suites) {
    return (await super.sort(suites)).sort((a, b) => rank(b) - rank(a));
  }
}
