import type { Octroi } from "../client.js";

export interface EnforcerOptions {
  client: Octroi;
  /**
   * How long a call waits for a person's approval before it is denied with `approval_required`.
   * @default 0
   */
  approvalWaitMs?: number;
  /**
   * For tools on this machine's disk: each file target in the manifest is also decided where its links lead.
   * A list does the same, and replaces the arguments that it names by their real paths.
   */
  resolveLinks?: boolean | readonly string[];
  /**
   * Who ran the tool, for the record.
   * @default the host's name
   */
  executor?: string;
}
