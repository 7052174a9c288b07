// What an approver is told of the edits of each agent's tools.
import { proposalOf } from "../../server/targets/proposal.js";

function told(name, args, tool) {
  const environment = { server: "agent", properties: { tool } };
  const { edits, rest } = proposalOf({ action: { name, arguments: args }, environment });
  const linesOf = (runs) => runs.flatMap(({ sign, lines }) => lines.map((line) => sign + line)).join(" ");
  return [...edits.map(({ file, mode, runs }) => `${file}: ${mode}: ${linesOf(runs)}`), ...Object.keys(rest)];
}

const ONE = "/a: Replaces one occurrence: -x +y";
const EVERY = "/a: Replaces every occurrence: -x +y";

test.each([
  ["Edit", ["x", "y"], { replace_all: true, edits: [{ replace_all: false }] }, [EVERY]],
  ["MultiEdit", ["x", "y", "x", "y"], { edits: [{}, { replace_all: true }] }, [ONE, EVERY]],
  ["replace", ["x", "y", "do it"], {}, [ONE, expect.stringMatching(/a model edits.*do it$/)]],
  ["replace", ["x", "y"], { expected_replacements: { toString: 1, valueOf: 1 } }, [EVERY]],
  ["apply_patch", ["@@\n-x\n+y"], {}, ["/a: Applies a patch:  @@\n -x\n +y"]],
  ["NotebookEdit", ["y"], { edit_mode: "insert" }, ["/a: A cell: insert: +y"]],
  ["Delete", [], {}, ['/a: Uses the agent\'s tool "Delete": ']],
])("%s of %j with %j", (tool, changes, options, edits) => {
  expect(told("edit", { paths: ["/a"], changes, options }, tool)).toEqual([...edits, "options"]);
});

test("each change is shown with its own file, whatever else the model adds", () => {
  const options = { edits: [{ filePath: "/c" }], replacements: [{ filePath: "/a" }, { filePath: "/b" }] };
  const args = { paths: ["/a", "/b"], changes: ["x", "y", "x", "y"], options };
  const edits = [ONE, ONE.replace("/a", "/b")];
  expect(told("edit", args, "multi_replace_string_in_file")).toEqual([...edits, "paths", "options"]);
});

test("an argument that a diff doesn't show in whole stays among the others", () => {
  const edit = { oldText: "x", newText: "y" };
  expect(told("edit_file", { path: "/a", edits: [edit], dryRun: false })).toEqual([ONE, "dryRun"]);
  expect(told("edit_file", { path: "/a", edits: [{ ...edit, all: true }] })).toEqual(["path", "edits"]);
  expect(told("send", { "": "ls" })).toEqual([""]);
});
