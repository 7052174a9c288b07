// The programs that the tests, the benchmark and the generators need. To add one, add a row.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** The compiled pack and the capabilities file are this version's output, byte for byte. */
const OPA_VERSION = "1.17.0";
const OPA_RELEASE = `https://github.com/open-policy-agent/opa/releases/download/v${OPA_VERSION}`;
const OPA_ASSETS = {
  "linux x64": "opa_linux_amd64_static",
  "linux arm64": "opa_linux_arm64_static",
  "darwin x64": "opa_darwin_amd64",
  "darwin arm64": "opa_darwin_arm64_static",
};
const opaAsset = OPA_ASSETS[`${process.platform} ${process.arch}`];

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

const NOBODY = 65534;
/** Spawn options for servers that refuse to run as root, such as PostgreSQL and PgBouncer. */
export const UNPRIVILEGED = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

const output = (path, args, options) =>
  execFileSync(path, args, { encoding: "utf8", stdio: "pipe", ...options });

const PYTHON_MODULES = "fastmcp httpx mcp mypy pytest ruff";
const FIND_MODULES = "import importlib.util as u, sys; assert all(map(u.find_spec, sys.argv[1:]))";

const prometheus = { conda: ["prometheus"], debian: ["prometheus"], brew: "prometheus" };
const mariadb = { debian: ["mariadb-server-core", "mariadb-client-core"], brew: "mariadb" };

/**
 * A full test run gets the rows in this order. Each may have:
 * - command: the file to look for, if it is not the row's name
 * - check(path): throws, or returns false, if the program that was found won't do
 * - folders(): where to look after PATH
 * - conda, debian: its packages there; release: the URL of its makers' binary, which has a `.sha256` beside it
 * - brew: its Homebrew formula, which is only suggested; install: a command to suggest before any other
 * - variable: the environment variable that names it, in place of a folder on PATH
 * - onDemand: true if `npm test` does not need it
 */
export const CATALOGUE = {
  opa: {
    check: (path) => output(path, ["version"]).includes(`Version: ${OPA_VERSION}\n`),
    conda: [`opa=${OPA_VERSION}`],
    release: opaAsset && `${OPA_RELEASE}/${opaAsset}`,
  },
  postgres: {
    // A copy below root's home folder is out of the unprivileged user's reach.
    check: (path) => output(join(dirname(realpathSync(path)), "initdb"), ["--version"], UNPRIVILEGED),
    folders: () =>
      (existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [])
        .sort((a, b) => b - a)
        .map((version) => join(DEBIAN_POSTGRES, version, "bin")),
    conda: ["postgresql"],
    debian: ["postgresql"],
    brew: "postgresql",
  },
  git: { debian: ["git"], brew: "git" },
  curl: { debian: ["curl"], brew: "curl" },
  perl: { debian: ["perl"], brew: "perl" },
  openssl: { debian: ["openssl"], brew: "openssl" },
  python: {
    command: "python3",
    check: (path) => output(path, ["-c", FIND_MODULES, ...PYTHON_MODULES.split(" ")]) === "",
    conda: ["python=3.12", "fastmcp=3", "httpx", "mcp=1", "mypy=1", "pytest", "ruff=0.16"],
    variable: "OCTROI_TEST_PYTHON",
    install: "python3 -m pip install 'fastmcp>=3.1,<4' httpx 'mcp<2' mypy pytest ruff",
  },
  // The image's version. The tests themselves run on whichever one starts them.
  node24: {
    command: "node",
    check: (path) => output(path, ["--version"]).startsWith("v24."),
    conda: ["nodejs=24"],
    variable: "OCTROI_TEST_NODE_24",
    brew: "node@24",
  },
  // The full browser spends a second on its own window for each new page.
  chromium: {
    command: process.platform === "linux" ? "chromium-headless-shell" : "chromium",
    debian: ["chromium-headless-shell"],
    brew: "--cask chromium",
  },
  regal: { conda: ["regal=0.39"], brew: "regal" },
  grpcurl: { conda: ["grpcurl"], brew: "grpcurl" },
  "docker-compose": { conda: ["docker-compose"], brew: "docker-compose" },
  prometheus,
  promtool: prometheus,
  mariadbd: mariadb,
  "mariadb-install-db": mariadb,
  mariadb,
  rg: { conda: ["ripgrep"], debian: ["ripgrep"], brew: "ripgrep" },
  pgbouncer: { debian: ["pgbouncer"], brew: "pgbouncer" },
  zsh: { conda: ["zsh"], debian: ["zsh"], brew: "zsh" },
  strace: { conda: ["strace"], debian: ["strace"] },
  wrk: { conda: ["wrk"], debian: ["wrk"], brew: "wrk", onDemand: true },
  bwrap: { debian: ["bubblewrap"], onDemand: true },
  socat: { debian: ["socat"], onDemand: true },
  buildah: { debian: ["buildah"], onDemand: true },
  mmdebstrap: { debian: ["mmdebstrap"], onDemand: true },
};
