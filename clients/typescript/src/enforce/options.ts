import type { Octroi } from "../client.js";

export interface EnforcerOptions {
  client: Octroi;
  /**
   * How long a call waits for a person's approval before it is denied with `approval_required`.
   * @default 0
   */
  approvalWaitMs?: number;
  /**
   * Each file target is also decided where its links lead. Give `false` if the tools' files are not on this disk.
   * A list also replaces the arguments that it names by their real paths.
   * @default true
   */
  resolveLinks?: boolean | readonly string[];
  /**
   * Who ran the tool, for the record.
   * @default the host's name
   */
  executor?: string;
}
