import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";
import { cleanEnvironment } from "../support/service.js";

await programs("curl", "perl");

const readme = readFileSync(join(repository, "README.md"), "utf8");
const blocks = (language) =>
  [...readme.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map(([, code]) => code);
const [firstCommands, ...walkThrough] = blocks("sh");

let env, service;
const bash = async (script, more) =>
  (await promisify(execFile)("bash", ["-euc", script], { cwd: repository, env: { ...env, ...more } })).stdout;

beforeAll(async () => {
  const addresses = { OCTROI_HTTP: `127.0.0.1:${await freePort()}`, OCTROI_GRPC: "127.0.0.1:0" };
  env = { ...cleanEnvironment(), ...addresses, OCTROI_DATA_DIR: tempFolder(), TMPDIR: tempFolder() };
  service = spawn("bash", ["-c", `exec ${firstCommands.split("\n")[0]}`], { cwd: repository, env });
  let output = "";
  service.stdout.on("data", (text) => (output += text));
  const [curl] = await eventually(() => [.../curl .*/.exec(output)], 100_000);
  expect(JSON.parse(await bash(curl)).allow).toBe(true);
});

afterAll(async () => {
  service.kill();
  expect((await once(service, "close"))[0]).toBe(0);
});

test("the walk-through runs, and prints what its comments say, in order", async () => {
  const script = walkThrough.join("");
  let output = await bash(script, { HOME: tempFolder(), npm_config_update_notifier: "false" });
  const promised = script.match(/^# .*/gm).map((comment) => comment.slice(2));
  expect(promised.length).toBeGreaterThan(4);
  for (const text of promised) {
    expect(output).toContain(text);
    output = output.slice(output.indexOf(text));
  }
});

test("the guarded server runs, and denies as the text says", async () => {
  const script =
    'eval "$(npm run -s shell)"; call-tool delete_everything {} node --input-type=module -e "$SNIPPET"';
  expect(await bash(script, { SNIPPET: blocks("js")[0] })).toContain("Denied (unknown_tool)");
});
