import { OctroiError } from "../errors.js";

export type DocumentPlace = readonly PropertyKey[];

/** Something wrong or doubtful in the settings. */
export interface Problem {
  place: DocumentPlace;
  message: string;
  /** For a finding: what to do about it, and the code that accepts it. */
  cure?: string;
  code?: string;
  /** Makes it a warning, although its code is usually an error. */
  harmless?: boolean;
}

/** The findings that nobody has accepted, described. */
export interface Review {
  errors: string[];
  warnings: string[];
}

export interface Findings {
  errors: Problem[];
  warnings: Problem[];
}

const MAX_LISTED = 20;

/** As in `grants[2].hours.zone: no such time zone`. */
export function describeProblem({ place, message }: Problem): string {
  return place.length === 0 ? message : `${describePlace(place)}: ${message}`;
}

export function describePlace(place: DocumentPlace): string {
  const steps = place.map((key) => {
    if (typeof key === "number") return `[${key}]`;
    return /^[\w$-]+$/.test(String(key)) ? `.${String(key)}` : `[${JSON.stringify(key)}]`;
  });
  return steps.join("").replace(/^\./, "");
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

export function refuseErrors({ errors }: Review): void {
  if (errors.length === 0) return;
  const accepting =
    "\nIf one with a [CODE] is right as it is, put `# octroi-accept CODE: REASON` on its line and use `octroi bundle build`. " +
    "Or add { code, at, reason } to `accept` in the settings, where `at` is the key, rule or field that it names.";
  const message = listProblems("The policy would not restrict what it seems to:", errors);
  const canAccept = errors.some((error) => error.endsWith("]"));
  throw new OctroiError("unsafe_policy", canAccept ? message + accepting : message);
}
