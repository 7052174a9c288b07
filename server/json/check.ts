import { z } from "zod";
import { describeFaults } from "../../clients/common/schema.js";
import { type ErrorCode, OctroiError } from "../errors.js";

/** Parses `value`, or throws an `invalid` error that names each place at fault. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode = "invalid_request",
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new OctroiError(code, describeFaults(schema, value));
}

/** A name or a note that a person writes, fit for a text column and a terminal. */
export function plainText(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "holds a control character");
}
