import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { regoBundle } from "../support/bundles.js";
import { repository, tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";

const run = promisify(execFile);
let service;
beforeAll(async () => (service = await startService({ bundle: regoBundle("allow := true") })));
afterAll(() => service.stop());

/** Decides once and does not close the client: the process must end by itself. */
async function decideIn(cwd, type, load, url) {
  const program = `${load};
    new Octroi({ url: process.argv[1], token: process.env.TOKEN })
      .decide({ subject: { id: "u-17" }, action: { name: "read" } })
      .then((decision) => console.log(JSON.stringify(decision)))`;
  const options = { cwd, env: { TOKEN: service.adminToken }, timeout: 30_000 };
  return JSON.parse(
    (await run(process.execPath, [`--input-type=${type}`, "-e", program, url], options)).stdout,
  );
}

test.each([
  ["module", 'import { Octroi } from "octroi/client"', "grpcUrl"],
  ["commonjs", 'const { Octroi } = require("octroi/client")', "url"],
])("octroi/client loads as %s, and an idle client lets the process end", async (type, load, field) => {
  expect((await decideIn(repository, type, load, service[field])).allow).toBe(true);
});

test("the client can be packed and installed alone", async () => {
  const project = tempFolder({ "package.json": "{}" });
  await run("npm", ["pack", "--pack-destination", project], { cwd: join(repository, "clients/typescript") });
  const archive = readdirSync(project).find((name) => name.endsWith(".tgz"));
  await run("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${archive}`], { cwd: project });
  const installed = readdirSync(join(project, "node_modules"), { recursive: true });
  expect(installed.filter((path) => path.endsWith("/package.json"))).toEqual(["@octroi/client/package.json"]);
  expect(installed).toContain("@octroi/client/dist/index.d.ts");

  const load = 'import { Octroi } from "@octroi/client"';
  expect((await decideIn(project, "module", load, service.url)).allow).toBe(true);
  expect((await decideIn(project, "module", load, service.grpcUrl)).reasons).toEqual([
    { code: "unavailable", message: expect.stringContaining("npm install @grpc/grpc-js") },
  ]);
});
