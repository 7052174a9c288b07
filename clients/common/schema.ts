import type { z } from "zod";
import { formatPointer } from "./json.js";

const MAX_FAULTS = 5;
const MAX_FAULT_LENGTH = 300;

/** Names each place at fault in a value that `schema` refused. */
export function describeFaults(schema: z.ZodType, value: unknown): string {
  const { issues } = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "required" : undefined),
  }).error!;
  return issues
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) =>
      `${path.length > 0 ? `${formatPointer(path)}: ` : ""}${message}`.slice(0, MAX_FAULT_LENGTH),
    )
    .join("; ");
}
