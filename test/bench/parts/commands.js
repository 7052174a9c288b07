import { accepting, packBundle } from "../../support/bundles.js";
import { alternate } from "../load.js";
import { startOctroi, withServers } from "../octroi.js";
import { targets } from "../report.js";

const tool = (capability, kind, type) => ({
  capability,
  kind,
  schema: { type: "object", properties: { text: { type: "string" } } },
  targets: [{ type, from: "/text" }],
});

const settings = {
  servers: {
    box: {
      owner: "platform",
      root: "/srv/app",
      tools: { read: tool("files.read", "read", "file"), run: tool("shell.run", "write", "command") },
    },
  },
  grants: [
    {
      id: "develop",
      roles: ["developer"],
      capabilities: ["files.read", "shell.run"],
      commands: "cat cd grep head ls sed tail wc"
        .split(" ")
        .concat("git status", "git diff", "git log", "npm test"),
      paths: ["/srv/app"],
      write_paths: ["/srv/app/src"],
      except_write_paths: ["/srv/app/**/.git"],
    },
  ],
  classification: [{ paths: ["/srv/app/**/.env", "/srv/app/secrets"], sensitivity: "critical" }],
  accept: accepting("deep_pattern", "grants[0].except_write_paths", "classification[0].paths"),
};

const COMMANDS = [
  () => "git status --short",
  (file) => `git diff HEAD~1 -- ${file}`,
  (file) => `git log --oneline -n 5 -- ${file} | head -3`,
  (file) => `sed -n '1,40p' ${file}`,
  (file) => `grep -n "export function" ${file}`,
  (file) => `cat ${file} > ${file}.orig`,
  () => "npm test 2>&1 | tail -20",
  () => "cd src && wc -l ./*.ts",
];

const casesOf = (name, textOf) =>
  Array.from({ length: 4096 }, (_, index) => ({
    request: {
      subject: { id: `u-${index % 500}`, roles: ["developer"] },
      environment: { server: "box" },
      action: { name, arguments: { text: textOf(`src/module-${index}.ts`, index) } },
    },
    allow: true,
  }));

export default function compareCommandsWithFiles(options) {
  return withServers(async (own) => {
    const bundle = packBundle(settings);
    const reads = casesOf("read", (file) => file);
    const runs = casesOf("run", (file, index) => COMMANDS[index % COMMANDS.length](file));
    const files = (await own(startOctroi(bundle, reads))).client("A file");
    const commands = (await own(startOctroi(bundle, runs))).client("An everyday command");
    const ratio = await alternate([files, commands], 64, options);
    targets([["The cost of an everyday command, against a file's", ratio("rate", files, commands), "≤", 2]]);
  });
}
