// `npm run image`: builds the Dockerfile with buildah, and asks the image for a decision. It needs Linux and root.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { capture, main, root } from "../../scripts/toolchain/run.js";
import { freePort } from "../support/ports.js";
import { makeBase } from "./base.js";

const CALL = {
  subject: { id: "u-17", roles: ["analyst"] },
  action: { name: "read_text_file", arguments: { path: "/srv/reports/q3.txt" } },
  environment: { server: "files" },
};
const HOST_AUTHORITIES = process.env.NODE_EXTRA_CA_CERTS ?? "/etc/ssl/certs/ca-certificates.crt";
const CHROOT = ["--isolation", "chroot"];

const scratch = mkdtempSync(join(tmpdir(), "octroi-image-"));
// Storage of its own, so that the stand-in never takes the real base image's name on this machine.
const STORAGE = [
  "--storage-driver",
  "vfs",
  "--root",
  join(scratch, "root"),
  "--runroot",
  join(scratch, "run"),
];
const buildah = async (...args) => (await capture("buildah", [...STORAGE, ...args])).trim();
const npmSetting = async (name) => (await capture("npm", ["config", "get", name])).trim();

await main(async () => {
  try {
    if (process.getuid?.() !== 0) throw new Error("run it as root, which mmdebstrap and chroot need");
    const { node24 } = await requirePrograms(["buildah", "mmdebstrap", "node24"]);
    await addBaseImage(node24);
    await buildImage();
    await askImage();
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
});

async function addBaseImage(node) {
  const [, name, suite] = /^FROM (node:\d+-(\w+)-slim)/m.exec(readFileSync(join(root, "Dockerfile"), "utf8"));
  console.log(`Making a stand-in for ${name}`);
  const folder = join(scratch, "base");
  const npmSettings = {
    registry: await npmSetting("registry"),
    cafile: "/run/ca.pem",
    "prefer-offline": true,
  };
  await makeBase(folder, { suite, node, npmSettings });
  const container = await buildah("from", "scratch");
  await buildah("add", "--quiet", container, folder, "/");
  await buildah("config", "--env", "PATH=/usr/local/bin:/usr/bin:/bin", container);
  await buildah("commit", "--quiet", "--rm", "--format", "docker", container, `docker.io/library/${name}`);
}

async function buildImage() {
  console.log("Building the Dockerfile");
  const volumes = [`${await npmSetting("cache")}:/root/.npm`, `${HOST_AUTHORITIES}:/run/ca.pem:ro`];
  const flags = ["--pull-never", "--format", "docker", ...volumes.flatMap((volume) => ["--volume", volume])];
  await buildah("build", ...CHROOT, ...flags, "--tag", "octroi", root);
}

async function askImage() {
  const container = await buildah("from", "--pull-never", "octroi");
  const { Entrypoint, Cmd, Healthcheck } = JSON.parse(await buildah("inspect", container)).Docker.config;
  const address = `127.0.0.1:${await freePort()}`;
  const run = [
    "run",
    ...CHROOT,
    "--env",
    `OCTROI_HTTP=${address}`,
    "--env",
    "OCTROI_GRPC=127.0.0.1:0",
    container,
    "--",
  ];
  const service = spawn("buildah", [...STORAGE, ...run, ...Entrypoint, ...Cmd, "--dev"], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  service.stderr.pipe(process.stderr);
  const closed = once(service, "close");
  try {
    await new Promise((resolve, reject) => {
      createInterface(service.stdout).on("line", (line) => line.includes('"listening"') && resolve());
      void closed.then(() => reject(new Error("the service did not start")));
    });
    await buildah(...run, ...Healthcheck.Test.slice(1));
    const token = await buildah(...run, "cat", "/var/lib/octroi/enforcer.token");
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(CALL),
    };
    const decision = await (await fetch(`http://${address}/v1/decide`, request)).json();
    assert.equal(decision.allow, true, JSON.stringify(decision));
    const runtime = await buildah(
      ...run,
      "node",
      "-p",
      "`Node ${process.version}, as user ${process.getuid()}`",
    );
    console.log(`The image is healthy, and allowed a call (decision ${decision.decisionId}) on ${runtime}`);
  } finally {
    // buildah reports being stopped as an error.
    service.stderr.unpipe().resume();
    service.kill();
    await closed;
  }
}
