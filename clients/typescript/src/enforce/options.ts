import type { Octroi } from "../client.js";

export interface EnforcerOptions {
  client: Octroi;
  /**
   * How long a call waits for a person's approval before it is denied with `approval_required`.
   * @default 0
   */
  approvalWaitMs?: number;
  /** The tool arguments that hold paths on this machine. Their symbolic links are resolved before the decision. */
  resolveLinks?: readonly string[];
  /**
   * Who ran the tool, for the record.
   * @default the host's name
   */
  executor?: string;
}
