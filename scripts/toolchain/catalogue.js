// The programs that the tests, the benchmark and the generators need. To add one, add a row.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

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
const debianPostgresVersions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];

const output = (path, ...args) => execFileSync(path, args, { encoding: "utf8", stdio: "pipe" });

/**
 * Each row may have:
 * - command: the file to look for, if it is not the row's name
 * - check(path): throws, or returns false, if the program that was found won't do
 * - folders: where to look after PATH
 * - conda: its packages on conda-forge; release: the URL of its makers' binary, which has a `.sha256` beside it
 * - variable: the environment variable that names it, in place of a folder on PATH
 * - install: how to get it by hand
 */
export const CATALOGUE = {
  opa: {
    check: (path) => output(path, "version").includes(`Version: ${OPA_VERSION}\n`),
    conda: [`opa=${OPA_VERSION}`],
    release: opaAsset && `${OPA_RELEASE}/${opaAsset}`,
    install: `conda install -c conda-forge opa=${OPA_VERSION}`,
  },
  regal: { conda: ["regal=0.39"], install: "brew install regal, or conda install -c conda-forge regal" },
  grpcurl: { conda: ["grpcurl"], install: "brew install grpcurl, or conda install -c conda-forge grpcurl" },
  postgres: {
    folders: debianPostgresVersions.sort((a, b) => b - a).map((name) => join(DEBIAN_POSTGRES, name, "bin")),
    conda: ["postgresql"],
    install: "apt-get install postgresql, or brew install postgresql",
  },
  python: {
    command: "python3",
    check: (path) => output(path, "-c", "import httpx, mcp, mypy, pytest, ruff") === "",
    conda: ["python=3.12", "httpx", "mcp=1", "mypy=1", "pytest", "ruff=0.16"],
    variable: "OCTROI_TEST_PYTHON",
    install: "python3 -m pip install httpx 'mcp<2' mypy pytest ruff",
  },
  "docker-compose": {
    conda: ["docker-compose"],
    install: "brew install docker-compose, or conda install -c conda-forge docker-compose",
  },
  chromium: { install: "apt-get install chromium" },
  prometheus: { conda: ["prometheus"], install: "apt-get install prometheus, or brew install prometheus" },
  promtool: { conda: ["prometheus"], install: "apt-get install prometheus, or brew install prometheus" },
};
