import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { regoBundle } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { serveConformance } from "./conformance-server.js";
import { AS_ANALYST, startProxy } from "./run.js";

const suite = join(repository, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
let service, upstream, proxy;

beforeAll(async () => {
  [service, upstream] = await Promise.all([
    startService({ bundle: regoBundle("allow := true") }),
    serveConformance(),
  ]);
  proxy = startProxy(service, [
    "--server",
    "any",
    ...AS_ANALYST,
    "--listen",
    "127.0.0.1:0",
    "--upstream",
    upstream.url,
  ]);
});
afterAll(async () => {
  await proxy.stop();
  await Promise.all([upstream.close(), service.stop()]);
});

/** The suite exits non-zero when any check fails, so its files are read instead. */
async function checksPassedBy(url) {
  const output = tempFolder();
  await new Promise((done) =>
    execFile(process.execPath, [suite, "server", "--url", url, "--suite", "all", "-o", output], done),
  );
  return readdirSync(output)
    .flatMap((scenario) => JSON.parse(readFileSync(join(output, scenario, "checks.json"))))
    .filter(({ status }) => status === "SUCCESS")
    .map(({ id }) => id);
}

test("the conformance suite passes through the proxy every check that it passes directly", async () => {
  const [direct, proxied] = await Promise.all([upstream.url, await proxy.url()].map(checksPassedBy));
  expect(direct.length).toBeGreaterThanOrEqual(40);
  expect(direct.filter((id) => !proxied.includes(id))).toEqual([]);
});
