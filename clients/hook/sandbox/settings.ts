// The sandbox that an agent's settings on disk describe.
import { existsSync, statSync } from "node:fs";
import type { AgentName } from "../flags.js";
import { hasHook, missingFrom } from "../setup/merge.js";
import { readSettings } from "../setup/read.js";
import { readRecord, recordFile } from "../setup/record.js";
import { claudeCodeSandbox } from "./claude-code.js";
import { codexSandbox } from "./codex.js";
import type { Established, Launch, SandboxReader } from "./reader.js";

export const READERS: Partial<Record<AgentName, SandboxReader>> = {
  "claude-code": claudeCodeSandbox,
  codex: codexSandbox,
};

export function setupCommand(agent: AgentName, managed = false): string {
  return `\`octroi hook setup ${agent} ${managed ? "--managed --write` as an administrator" : "--write`"}`;
}

/** Changes whenever anything that `sandboxOnDisk` reads does, and is much quicker to work out. */
export function versionOnDisk(reader: SandboxReader, launch: Launch): string {
  const own = [true, false].flatMap((managed) => [
    reader.settingsFile(managed),
    recordFile(reader.folder(managed)),
  ]);
  const versionOf = (path: string) => {
    const stats = existsSync(path) ? statSync(path, { bigint: true }) : undefined;
    return `${path} ${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`;
  };
  return [...own, ...reader.sources(launch)].map(versionOf).join("\n");
}

/** Throws an error that names the cure if there is none. */
export function sandboxOnDisk(reader: SandboxReader, launch: Launch): Established {
  // A fleet's settings turn the person's own hook off, so this one is the fleet's and trusts only their record.
  const managed = hasHook(readSettings(reader.settingsFile(true)).hooks);
  const record = readRecord(reader.folder(managed));
  const cure = `Run ${setupCommand(reader.name, managed)}, and start ${reader.title} again.`;
  if (!record?.sandbox) throw new Error(`${reader.title}'s settings hold no sandbox. ${cure}`);
  for (const [path, { wanted }] of Object.entries(record.files)) {
    if (missingFrom(readSettings(path), { ...wanted, hooks: undefined }) !== undefined)
      throw new Error(`The sandbox in ${path} was changed. ${cure}`);
  }
  const written = record.files[reader.settingsFile(managed)]?.wanted;
  if (!written) throw new Error(`${reader.title}'s settings have moved. ${cure}`);

  const { policy } = record.sandbox;
  const { writable, hosts, outside, closedVariables } = reader.additions(written, launch, managed);
  const sandbox = {
    name: reader.name,
    writable: [
      launch.folder,
      ...(policy.writable ?? []).filter((pattern) => !pattern.includes("*")),
      ...writable.map(([path]) => path),
    ],
    readOnly: policy.readOnly,
    unreadable: policy.unreadable,
    hosts: [...new Set([...(policy.hosts ?? []), ...hosts.map(([host]) => host)])],
    outside: [...new Set(outside)],
  };
  const widenings = [...writable, ...hosts].map(
    ([what, source]) => `${source} opens ${what} to commands. Remove that, unless your grant allows it.`,
  );
  return { ...record.sandbox, managed, sandbox, closedVariables, widenings };
}
