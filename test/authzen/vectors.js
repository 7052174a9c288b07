// Runs a folder of AuthZEN interoperability vectors against the example bundles, over HTTP.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { opaBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";

const SCENARIOS = ["todo", "gateway"];

/** `folder` holds users.json and a file for each scenario. Resolves to `{ passed, failures }`. */
export async function runVectors(service, folder) {
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const results = [];
  for (const scenario of SCENARIOS) {
    const policy = readFileSync(join(repository, `bundles/examples/authzen-${scenario}/authz.rego`));
    const files = { "authz.rego": policy, "users/data.json": read("users.json") };
    await service.push(opaBundle(files, { entrypoints: [] }));
    for (const [endpoint, vectors] of Object.entries(JSON.parse(read(`${scenario}.json`)))) {
      for (const { request, expected } of vectors) {
        const { body } = await service.api("POST", `/access/v1/${endpoint}`, { body: request });
        const got = body.evaluations?.map(({ decision }) => ({ decision })) ?? body.decision;
        results.push({ scenario, request, expected, got });
      }
    }
  }
  const failures = results.filter(({ expected, got }) => !isDeepStrictEqual(got, expected));
  return { passed: results.length - failures.length, failures };
}
