import Sequencer from "@jest/test-sequencer";

/** The suites that take longest, though their files are small. Longest first. */
const SLOW = [
  "package/install",
  "engine/builtins/differential",
  "upgrade/upgrade",
  "state/state",
  "docs/readme",
];

const rank = ({ path }) => SLOW.toReversed().findIndex((name) => path.endsWith(`/test/${name}.test.ts`));

/** On a fresh clone jest orders suites by file size, and a slow one that starts last would keep the run going alone. */
export default class extends Sequencer {
  async sort(suites) {
    return (await super.sort(suites)).sort((a, b) => rank(b) - rank(a));
  }
}
