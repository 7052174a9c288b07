// The hook's flags. They are read without the command line's library, which takes too long to load for every call.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { EnforcerOptions, Subject } from "../typescript/src/enforce/index.js";
import { enforcerAccess, serviceUrls } from "../common/credentials.js";
import { HookClient } from "./client.js";
import { type AgentName, FLAGS, waitSeconds } from "./flags.js";

export interface HookOptions extends EnforcerOptions {
  client: HookClient;
  /** The agent that sent the event. */
  agent: AgentName;
  subject?: Subject;
  guarded?: string[];
}

export type Flags = Record<string, string[] | undefined>;

export function readFlags(args: string[]): Flags {
  const options = Object.fromEntries(
    FLAGS.map(({ name }) => [name, { type: "string", multiple: true } as const]),
  );
  return parseArgs({ args, options }).values;
}

export function hookOptions(agent: AgentName, flags: Flags): HookOptions {
  const last = (name: string) => flags[name]?.at(-1);
  const file = (name: string) => (last(name) ? readFileSync(last(name)!, "utf8") : undefined);
  const url = last("url") ?? serviceUrls(["enforcer"]);
  const token = file("token-file") ?? enforcerAccess(url).token;
  const id = last("subject");
  if (!id && (flags.role ?? flags.tenant)) throw new Error("--role and --tenant need --subject");
  return {
    agent,
    client: new HookClient({
      url,
      token,
      tls: { ca: file("tls-ca"), cert: file("tls-cert"), key: file("tls-key") },
    }),
    subject: id ? { id, roles: flags.role, tenant: last("tenant"), agent } : undefined,
    guarded: flags.guarded,
    approvalWaitMs: waitSeconds(last("approval-wait")) * 1000,
  };
}
