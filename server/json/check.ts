import { z } from "zod";
import { type ErrorCode, OctroiError } from "../errors.js";
import { formatPointer } from "./pointer.js";

const MAX_FAULTS = 5;
const MAX_FAULT_LENGTH = 300;

/** Parses `value`, or throws an `invalid` error that names each place at fault. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode = "invalid_request",
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { issues } = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "required" : undefined),
  }).error!;
  const faults = issues
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) =>
      `${path.length > 0 ? `${formatPointer(path)}: ` : ""}${message}`.slice(0, MAX_FAULT_LENGTH),
    );
  throw new OctroiError("invalid", code, faults.join("; "));
}

/** A name or a note that a person writes, fit for a text column and a terminal. */
export function plainText(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "holds a control character");
}
