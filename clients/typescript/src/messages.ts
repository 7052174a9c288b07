// The messages of octroi.v1.DecisionService in their JSON form. The proto file documents each field.

export type JsonObject = Record<string, unknown>;

export interface Subject {
  id: string;
  type?: string;
  roles?: string[];
  tenant?: string;
  agent?: string;
  properties?: JsonObject;
}

/** Who a call is made for. Both may be left out when the client's token is bound to a subject. */
export interface Identity {
  subject?: Subject;
  /** A JWT that the service verifies, in place of `subject`. */
  subjectToken?: string;
}

export interface Action {
  /** A tool's or a prompt's name, or a resource's URI. */
  name: string;
  /** @default "tools/call" */
  method?: string;
  arguments?: JsonObject;
  /** The digest of the tool's live definition, from `filterTools`. */
  pin?: string;
}

export interface Resource {
  type?: string;
  id?: string;
  tenant?: string;
  sensitivity?: "public" | "internal" | "confidential" | "critical";
  properties?: JsonObject;
}

export interface Environment {
  server?: string;
  session?: string;
  properties?: JsonObject;
  /** The tool's working folder. It resolves relative paths, and grants nothing. */
  cwd?: string;
  /** The folder that `~` and the placeholder `{home}` stand for. */
  home?: string;
  /** For a path or glob that the call names, the other real paths that it leads to. */
  resolved?: Record<string, string[]>;
  /** What the call's command will run in. Absent if it has no sandbox. */
  sandbox?: Sandbox;
  /** Whether the enforcer can ask the person at the keyboard now. */
  canConfirm?: boolean;
}

/** What confines a command. Paths are patterns as in the settings, and an absent list is empty. */
export interface Sandbox {
  name?: string;
  writable?: string[];
  readOnly?: string[];
  unreadable?: { paths: string[]; except?: string[] }[];
  hosts?: string[];
  /** The leading words of the commands that run outside it. */
  outside?: string[];
  untrustedRepository?: boolean;
}

/** `grant` and `sandbox` are absent if no grant of the subject requires a sandbox for the tool. */
export interface RequiredSandbox {
  revision: string;
  grant?: string;
  sandbox?: Sandbox;
}

export interface DecideRequest extends Identity {
  action: Action;
  resource?: Resource;
  environment?: Environment;
  /** Names one attempt. The client makes one up and keeps it across its own retries. */
  requestId?: string;
  /** Names the agent's intent across attempts. */
  idempotencyKey?: string;
  traceparent?: string;
}

export interface Reason {
  code: string;
  message: string;
}

export interface Decision {
  /** Empty for a deny that is not on record. */
  decisionId: string;
  allow: boolean;
  /** The call may run only if the person at the keyboard agrees. `allow` is then false. */
  confirm?: boolean;
  /** The decisive reason comes first. */
  reasons: Reason[];
  revision?: string;
  /** The normalized arguments: the only ones that an allow covers. */
  arguments?: JsonObject;
  /** The normalized name, when it differs from the request's. */
  name?: string;
  /** The subject as the service saw it, when a token or a binding supplied part of it. */
  subject?: Subject;
  expiresAt?: string;
  ticket?: string;
  /** `url` is the request's page in the console, if the service has a `public_url`. */
  approval?: { id: string; status: "pending" | "refused"; expiresAt?: string; url?: string };
  previous?: { decisionId: string; result?: unknown };
  retryAt?: string;
}

export interface CompleteRequest {
  decisionId: string;
  status: "ok" | "error" | "not_run";
  executor?: string;
  result?: unknown;
  requestId?: string;
}

/** Holds `text` or `result`. */
export interface ScreenRequest {
  text?: string;
  result?: unknown;
  /** The allowed call that this belongs to, whose field masks and cap then apply. */
  decisionId?: string;
  server?: string;
}

export interface Screened {
  text?: string;
  result?: unknown;
  redactions: { kind: string; count: number }[];
  truncated: boolean;
}

export interface FilterToolsRequest extends Identity {
  environment?: Environment;
  /** @default "tools/call" */
  method?: string;
  tools?: JsonObject[];
}

export interface Pin {
  name: string;
  digest: string;
  /** Set if no call to the tool can name a file, so that there are no paths to list. */
  noFiles?: boolean;
}

export interface FilteredTools {
  tools: JsonObject[];
  pins: Pin[];
  revision?: string;
  subject?: Subject;
}

export interface ListedPath {
  /** Absolute. It is the key in `environment.resolved`. */
  path: string;
  /** Whether `path` is a shell glob, in which a backslash makes the next character literal. */
  glob?: boolean;
  /** The classified patterns to look for below it. */
  search?: string[];
  /** For a pattern in `search`, the patterns of the files that it leaves out. */
  except?: Record<string, string[]>;
  /** If there are any, only these commands read what lies below it. */
  readers?: SearchCommand[];
}

/** A command that picks the files that it opens, as its program reads its words. */
export interface SearchCommand {
  /** With its subcommand, such as `rg` or `git diff`. */
  program: string;
  options: { name: string; value?: string }[];
  /** Without a search pattern. Git's keep their `--`. */
  operands: string[];
  /** Where it runs, if that is known. */
  folder?: string;
}

export interface ListedPaths {
  paths: ListedPath[];
  /** The normalized arguments. Absent if the manifest does not admit the call. */
  arguments?: JsonObject;
  /** For a call with no server: the tools whose server and name, joined, are its name but for punctuation and case. */
  similar?: { server: string; name: string }[];
}

/** A call exactly as it was decided. */
export interface RedeemedCall {
  decisionId: string;
  subject: Subject;
  action: Action;
  resource?: Resource;
  environment?: Environment;
  expiresAt: string;
}
