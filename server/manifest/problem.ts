import { OctroiError } from "../errors.js";

export type DocumentPlace = readonly PropertyKey[];

/** Something wrong or doubtful in the settings. */
export interface Problem {
  place: DocumentPlace;
  message: string;
  /** For a warning: what to do about it, and the code that a comment accepts it by. */
  cure?: string;
  code?: string;
}

export interface Findings {
  errors: Problem[];
  warnings: Problem[];
}

const MAX_LISTED = 20;

/** As in `grants[2].hours.zone: no such time zone`. */
export function describeProblem({ place, message }: Problem): string {
  const steps = place.map((key) => {
    if (typeof key === "number") return `[${key}]`;
    return /^[\w$-]+$/.test(String(key)) ? `.${String(key)}` : `[${JSON.stringify(key)}]`;
  });
  return place.length === 0 ? message : `${steps.join("").replace(/^\./, "")}: ${message}`;
}

export function listProblems(heading: string, descriptions: readonly string[]): string {
  const listed = descriptions.slice(0, MAX_LISTED);
  if (descriptions.length > MAX_LISTED) listed.push(`and ${descriptions.length - MAX_LISTED} more`);
  return [heading, ...listed].join("\n  ");
}

export function invalidSettings(descriptions: readonly string[]): OctroiError {
  const message = listProblems("The settings (octroi/data.yaml) are invalid:", descriptions);
  return new OctroiError("invalid_settings", message);
}
