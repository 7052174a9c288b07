import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import type { Json } from "../json/value.js";
import { createSchemaCompiler } from "./arguments/validator.js";
import type { CheckedListing } from "./compile.js";
import { contextOf, type SettingsContext } from "./context.js";
import { listingsOf, type Listing } from "./listing.js";
import type { Findings, Problem } from "./problem.js";
import { checkReferences } from "./references.js";
import { settingsSchema } from "./schema.js";

/** `sound` is there only when there are no errors. */
export interface Examined extends Findings {
  sound?: SettingsContext<CheckedListing>;
}

/** Every check of `data.octroi`, for a build and a push alike. */
export async function examineSettings(written: Json): Promise<Examined> {
  const parsed = settingsSchema.safeParse(written, { error: plainMessage });
  if (!parsed.success) return { errors: parsed.error.issues.flatMap(problemsOf), warnings: [] };
  const findings: Findings = { errors: [], warnings: [] };
  const context = contextOf(parsed.data, await compileSchemas(listingsOf(parsed.data), findings));
  // References can be followed only through sound schemas.
  if (findings.errors.length === 0) checkReferences({ ...context, ...findings });
  return findings.errors.length > 0 ? findings : { ...findings, sound: context };
}

export function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined || issue.input === null ? "is required" : undefined;
}

export function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ place: [...issue.path, key], message: "unknown key" }));
  }
  const { message } = issue.code === "invalid_key" ? issue.issues[0]! : issue;
  return [{ place: issue.path, message: message.replace(/^Invalid \w+: /, "") }];
}

async function compileSchemas(listings: Listing[], { errors }: Findings): Promise<CheckedListing[]> {
  const compile = createSchemaCompiler();
  const checked: CheckedListing[] = [];
  for (const listing of listings) {
    // Decisions go on between one schema and the next.
    await setImmediate();
    const outcome = compile(listing.schema);
    if (!Array.isArray(outcome)) checked.push({ ...listing, checkArguments: outcome });
    else
      errors.push(
        ...outcome.map(({ place, message }) => ({ place: [...listing.place, "schema", ...place], message })),
      );
  }
  return checked;
}
