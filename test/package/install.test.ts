// The package and the image as users get them. All is built in copies, so the checkout's dist is left alone.
import { execFile, spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { TOKENS } from "../screen/support.js";
import { repository, tempFolder, writeFiles } from "../support/files.js";
import { QUICK_WASM, withEmptyPglite } from "../support/pglite.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";
import { buildImage } from "./dockerfile.js";

const { node24 } = await programs("git", "opa", "node24");

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(OCTROI|DATABASE)_/.test(name))),
  // So that nothing is found in the checkout, whose programs `npm run` puts on PATH.
  PATH: process.env
    .PATH!.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":"),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};
const manifest = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
const BUILD_TOOLS = ["@swc/core", "@types/node", "esbuild", "preact", "typescript"];
const run = async (cwd, program, args, more?) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, ...more } })).stdout;

/** The working tree as a repository of its own, with the secrets that a checkout gathers left uncommitted. */
async function copyCheckout() {
  const copy = tempFolder();
  const listing = await run(repository, "git", [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]);
  for (const name of listing.split("\0").filter((name) => name && existsSync(join(repository, name))))
    cpSync(join(repository, name), join(copy, name));
  // The copy is built twice, and installing the tools for tests and linting would be most of the work.
  const devDependencies = Object.fromEntries(
    BUILD_TOOLS.map((name) => [name, manifest.devDependencies[name]]),
  );
  writeFiles(copy, { "package.json": JSON.stringify({ ...manifest, devDependencies }) });
  writeFiles(copy, { "security.pem": "", "bundles/signing.pem": "", ".octroi/admin.token": "" });
  const author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]])
    await run(copy, "git", args);
  return copy;
}

/** Runs `serve --dev`, and passes `use` its URL. */
async function serving(cwd, [program, ...args], variables, use) {
  const child = spawn(program, [...args, "--dev"], {
    cwd,
    env: { ...env, OCTROI_HTTP: "127.0.0.1:0", OCTROI_GRPC: "127.0.0.1:0", ...variables },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  try {
    const line = await Promise.race([
      new Promise((resolve) =>
        createInterface(child.stdout).on("line", (it) => it.includes('"listening"') && resolve(it)),
      ),
      closed.then(() => Promise.reject(new Error("the service did not start"))),
    ]);
    await use(JSON.parse(line).http);
  } finally {
    child.kill();
  }
  expect(await closed).toEqual([0, null]);
}

const CALL = {
  subject: { id: "u-17", roles: ["analyst"] },
  action: { name: "read_text_file", arguments: { path: "/srv/reports/q3.txt" } },
  environment: { server: "files" },
};

async function expectConsole(url) {
  const page = await (await fetch(`${url}/console`)).text();
  const assets = [...page.matchAll(/(?:src|href)="([^"#]+)"/g)].map(
    ([, path]) => new URL(path, `${url}/console`),
  );
  expect(assets.map(String)).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets) {
    const response = await fetch(asset);
    await response.arrayBuffer();
    expect([asset.pathname, response.status]).toEqual([asset.pathname, 200]);
  }
}

const TARBALL = `octroi-${manifest.version}.tgz`;
const project = tempFolder({ "package.json": "{}" });
const octroi = join(project, "node_modules/.bin/octroi");
let checkout, built;

beforeAll(async () => {
  checkout = await copyCheckout();
  built = await buildImage(checkout, env);
  await run(project, "npm", ["install", join(built.build.cwd, TARBALL)]);
}, 600_000);

// npm installs from git by making this tarball, so what holds for the one install holds for the other.
test("a git URL gives the same package as the tarball, byte for byte", async () => {
  const folder = tempFolder();
  await run(folder, "npm", ["pack", `git+file://${checkout}`]);
  const [fromGit, fromTarball] = [folder, built.build.cwd].map((it) =>
    hash("sha256", readFileSync(join(it, TARBALL))),
  );
  expect(fromGit).toBe(fromTarball);
}, 600_000);

describe("the installed package", () => {
  test("serve --dev serves the console, and decides for a client in ESM and in CommonJS", async () => {
    const use = `new Octroi({ url: process.argv[2], token: process.argv[3] })
      .decide(${JSON.stringify(CALL)}).then(({ reasons }) => console.log(reasons[0].code, typeof guard));`;
    writeFiles(project, {
      "use.mjs": `import { Octroi, guard } from "octroi/client";\n${use}`,
      "use.cjs": `const { Octroi, guard } = require("octroi/client");\n${use}`,
    });
    await withEmptyPglite(join(project, ".octroi"));
    await serving(project, ["node", QUICK_WASM, octroi, "serve"], {}, async (url) => {
      const token = readFileSync(join(project, ".octroi/enforcer.token"), "utf8");
      for (const file of ["use.mjs", "use.cjs"])
        expect(await run(project, "node", [file, url, token])).toBe("granted function\n");
      await expectConsole(url);
    });
  });

  test("init and policy add give a folder that builds", async () => {
    for (const command of [
      "init policy",
      "policy add fetch policy",
      "keygen k",
      "bundle build policy --key k.pem -o policy.tar.gz",
    ])
      await run(project, octroi, command.split(" "));
    expect(readdirSync(project)).toContain("policy.tar.gz");
  });
});

test("the package has no tests, sources or keys", () => {
  const files = readdirSync(join(project, "node_modules/octroi"), { recursive: true }).filter(
    (name) => !name.startsWith("node_modules"),
  );
  expect(files).toEqual(
    expect.arrayContaining([
      "dist/server/cli/main.js",
      "dist/server/hook/main.cjs",
      "dist/clients/proxy/proxy.js",
    ]),
  );
  expect(files.filter((name) => /^test\/|(?<!\.d)\.ts$|\.pem$|\.tsbuildinfo$/.test(name))).toEqual([]);
});

test("the client's types hold in ESM and in CommonJS", async () => {
  const use = `import { Octroi, type DecideRequest } from "octroi/client";
    const request: DecideRequest = ${JSON.stringify(CALL)};
    const octroi = new Octroi({ url: "", token: "" });
    void octroi.decide(request).then(({ allow }): boolean => allow);
    // @ts-expect-error An action has a name.
    void octroi.decide({ action: {} });`;
  writeFiles(project, { "typed.mts": use, "typed.cts": use });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--types", "node", "typed.mts", "typed.cts"];
  const tsc = join(repository, "node_modules/typescript/bin/tsc");
  expect(await run(project, "node", [tsc, ...flags]).catch(({ stdout }) => stdout)).toBe("");
});

describe("the image's files", () => {
  test("have no development dependency and no secret of the checkout, and don't run as root", () => {
    const { context, image } = built;
    const installed = JSON.parse(
      readFileSync(join(image.cwd, "node_modules/.package-lock.json"), "utf8"),
    ).packages;
    expect(Object.keys(installed).filter((path) => installed[path].dev)).toEqual([]);
    expect(readdirSync(context, { recursive: true }).filter((name) => /\.pem$|\.token$/.test(name))).toEqual(
      [],
    );
    expect(image.USER).toMatch(/^[1-9]\d*:/);
    expect(image.ENV).toContain(`OCTROI_DATA_DIR=${image.VOLUME}`);
  });

  test("decide, screen and record on the base image's Node, and the health check passes only then", async () => {
    const { base, root, cwd, ENV, ENTRYPOINT, CMD, HEALTHCHECK } = built.image;
    expect([built.build.base, base]).toEqual([base, expect.stringMatching(/^node:24-/)]);
    const inImage = (value) =>
      value === "node" ? node24 : value.startsWith("/") ? join(root, value) : value;
    const variables = {
      ...Object.fromEntries(ENV.split(" ").map((pair) => pair.split("=").map(inImage))),
      OCTROI_HTTP: `127.0.0.1:${await freePort()}`,
      OCTROI_GRPC: "127.0.0.1:0",
    };
    await withEmptyPglite(variables.OCTROI_DATA_DIR);
    const [checker, ...args] = JSON.parse(HEALTHCHECK.split(" CMD ")[1]);
    const check = () => run(cwd, inImage(checker), args, variables);
    await serving(
      cwd,
      [ENTRYPOINT, CMD].flatMap((text) => JSON.parse(text)).map(inImage),
      variables,
      async (url) => {
        await check();
        const ask = async (role, path, body?) => {
          const authorization = `Bearer ${readFileSync(join(variables.OCTROI_DATA_DIR, `${role}.token`))}`;
          const request = {
            method: body ? "POST" : "GET",
            headers: { authorization },
            body: JSON.stringify(body),
          };
          return (await fetch(url + path, request)).json();
        };
        const { allow, decisionId } = await ask("enforcer", "/v1/decide", CALL);
        const outcome = { decisionId, status: "ok", result: TOKENS.github_token() };
        const { result } = await ask("enforcer", "/v1/complete", outcome);
        expect([allow, result]).toEqual([true, "[REDACTED:github_token]"]);
        expect(await ask("admin", `/v1/decisions/${decisionId}`)).toMatchObject({
          outcome: { status: "ok" },
        });
        await expectConsole(url);
      },
    );
    await expect(check()).rejects.toMatchObject({ code: 1 });
  });
});
