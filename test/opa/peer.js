// OPA's own server, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";

await programs("opa");

export async function startOpa(files) {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--server", "--skip-version-check", "--addr", address, "--bundle", tempFolder(files)];
  const child = spawn("opa", ["run", ...flags], { stdio: "ignore" });
  await once(child, "spawn");
  const url = `http://${address}`;
  await eventually(async () => expect((await fetch(`${url}/health?bundles`)).status).toBe(200));
  return { url, stop: () => (child.kill(), once(child, "close")) };
}
