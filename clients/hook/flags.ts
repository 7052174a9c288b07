export const AGENT_NAMES = ["claude-code", "codex", "gemini", "copilot", "cursor"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** What `hook AGENT` takes. `hook setup` takes the same, and writes them into the settings. */
export const FLAGS = [
  { name: "url", value: "url", help: "the service, in place of OCTROI_URL" },
  { name: "token-file", value: "file", help: "an enforcer's token, in place of OCTROI_TOKEN or a sign-in" },
  { name: "subject", value: "id", help: "whose calls these are, if the token is not bound to a subject" },
  { name: "role", value: "role", help: "a role of the subject (repeatable)" },
  { name: "tenant", value: "tenant", help: "the subject's tenant" },
  { name: "guarded", value: "server", help: "an MCP server that is guarded already (repeatable)" },
  { name: "approval-wait", value: "duration", help: "how long a call waits for an approver (default: 30s)" },
  { name: "tls-ca", value: "file", help: "the authority that signed the service's certificate" },
  { name: "tls-cert", value: "file", help: "the hook's certificate, for mutual TLS" },
  { name: "tls-key", value: "file", help: "its key" },
];

export function waitSeconds(text = "30s"): number {
  const [, count, unit] = /^(\d{1,3})([sm])$/.exec(text) ?? [];
  if (!unit) throw new Error("--approval-wait takes seconds or minutes, such as 0s, 45s or 5m");
  return Number(count) * (unit === "m" ? 60 : 1);
}

/** When the hook gives up and denies. By default that is within the shortest time-out that an agent has, 60 s. */
export function deadlineSeconds(approvalWait?: string): number {
  return waitSeconds(approvalWait) + 20;
}
