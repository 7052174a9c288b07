// Folders of settings and cases, each run through the manifest and the pack.
import { readFileSync } from "node:fs";
import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { parseCasesFile } from "../../server/authoring/cases/file.js";
import { runCases } from "../../server/authoring/cases/run.js";
import { packBundle, testKey } from "../support/bundles.js";

test.each(["patterns", "tools"])("every case in %s gets the expected answer", async (folder) => {
  const read = (name) => readFileSync(new URL(`${folder}/${name}`, import.meta.url), "utf8");
  const name = `${folder}.cases.yaml`;
  const revision = await loadRevision(
    packBundle(read("data.yaml")),
    loadOptions([trust(testKey().privateKey)]),
  );
  const results = await runCases(revision, parseCasesFile(name, read(name))).finally(() =>
    revision.release(),
  );
  const wrong = results.filter(({ passed }) => !passed);
  expect(
    wrong.map(({ call, answer }) => [call.subject.id, call.action.arguments, answer.reasons[0]]),
  ).toEqual([]);
  expect(results.length).toBeGreaterThan(40);
});
