import { trust } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { loadRevision } from "../../server/control/revision.js";
import { parseCasesFile } from "../../server/authoring/cases/file.js";
import { runCases } from "../../server/authoring/cases/run.js";
import { packBundle, testKey } from "../support/bundles.js";
import { profileFile, profileSettings } from "./workspace.js";

test("the profile passes its own cases", async () => {
  const revision = await loadRevision(
    packBundle(profileSettings()),
    loadOptions([trust(testKey().privateKey)]),
  );
  const name = "coding-agent.cases.yaml";
  const results = await runCases(revision, parseCasesFile(name, profileFile(name)));
  revision.release();
  expect(results.length).toBeGreaterThan(20);
  expect(results.filter(({ passed }) => !passed)).toEqual([]);
});
