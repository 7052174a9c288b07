import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { testKey } from "../../support/bundles.js";
import { repository, tempFolder, writeFiles } from "../../support/files.js";
import { octroi } from "../../support/service.js";
import { figure, median, table, targets, timed } from "../report.js";
import { packWorkload } from "../workloads.js";

/** Each is one line of the settings. The last two bear on many tools. */
const CHANGES = {
  "a grant's path": ({ grants }) => grants[0].paths.push("/srv/other"),
  "a deny rule's roles": ({ denies }) => (denies[0].roles = ["visitor"]),
  "a classified path": ({ classification }) => (classification[0].paths = ["/srv/people"]),
};

/** Five grants for every two tools. */
function settingsFor(tools) {
  const { settings } = packWorkload(tools);
  const more = (name) => (grant, n) => ({ ...grant, id: `${name}-${n}`, roles: [`${name}-${n % 25}`] });
  const { grants } = settings;
  grants.push(...grants.map(more("team")), ...grants.slice(0, tools / 2).map(more("site")));
  settings.classification[0].paths.push("/srv/team-0/hr");
  return JSON.parse(JSON.stringify(settings));
}

function folderOf(settings) {
  const folder = tempFolder();
  cpSync(join(repository, "bundles/pack"), folder, { recursive: true });
  rmSync(join(folder, "octroi"), { recursive: true });
  writeFiles(folder, { "octroi/data.yaml": JSON.stringify(settings, null, 1) });
  return folder;
}

async function run(args, expected) {
  const { code, stdout, stderr } = await octroi(args);
  if (code !== 0 || !expected.test(stdout)) throw new Error(`octroi ${args.join(" ")}: ${stdout}${stderr}`);
}

async function measure(tools) {
  const old = folderOf(settingsFor(tools));
  const build = ["bundle", "build", old, "--key", testKey().privateFile, "-o", join(tempFolder(), "out")];
  const times = { build: await timed(() => run(build, /Wrote/)) };
  for (const [name, change] of Object.entries(CHANGES)) {
    const settings = settingsFor(tools);
    change(settings);
    const next = folderOf(settings);
    times[name] = await timed(() =>
      run(["policy", "diff", old, next], /: [1-9]\d* widened, \d+ narrowed, 0 not/),
    );
  }
  return times;
}

export default async function compareDiffWithBuild({ rounds }) {
  const results = [];
  for (let round = 0; round < rounds; round++) results.push([await measure(200), await measure(2000)]);
  const seconds = (name, size) => figure(median(results.map((it) => it[size][name])) / 1000);
  table(
    ["Seconds", "200 tools, 500 grants", "2,000 tools, 5,000 grants"],
    Object.keys(results[0][0]).map((name) => [name, seconds(name, 0), seconds(name, 1)]),
  );
  targets(
    Object.keys(CHANGES).flatMap((name) => [
      [`A diff of ${name}, against a build`, results.map(([it]) => it[name] / it.build), "≤", 3],
      [
        `A diff of ${name}, at ten times the size`,
        results.map(([it, large]) => large[name] / it[name]),
        "≤",
        10,
      ],
    ]),
  );
}
