// Reading the claims of an identity provider's token.
import { z } from "zod";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";

/** A dot may separate two levels or be part of a name, as in a URL. At each level the longest name is tried first. */
function find(value: Json | undefined, name: string): Json | undefined {
  if (!isJsonObject(value)) return undefined;
  for (let end = name.length; end > 0; end = name.lastIndexOf(".", end - 1)) {
    const key = name.slice(0, end);
    const member = Object.hasOwn(value, key) ? value[key] : undefined;
    const found = end === name.length ? member : find(member, name.slice(end + 1));
    if (found != null) return found;
  }
  return undefined;
}

/** Throws if the provider says that the claim exists but left it out, since "none" would escape a deny rule. */
export function readClaim(claims: JsonObject, name: string): Json | undefined {
  const elsewhere = Object.keys(isJsonObject(claims._claim_names) ? claims._claim_names : {});
  if (claims.hasgroups) elsewhere.push("groups");
  if (elsewhere.some((key) => name === key || name.startsWith(`${key}.`))) {
    const cure = "have the provider send only the groups that are assigned to this application";
    throw new Error(`its claim ${name} did not fit in the token: ${cure}`);
  }
  return find(claims, name);
}

export function textClaim(claims: JsonObject, name: string): string | undefined {
  const value = readClaim(claims, name);
  if (value === undefined || typeof value === "string") return value || undefined;
  throw new Error(`its claim ${name} is not a string`);
}

/** A list of names, or a text: one name, or with `split` several with spaces between them, as in `scope`. */
export function listClaim(claims: JsonObject, name: string, split: boolean): string[] {
  const value = readClaim(claims, name) ?? "";
  if (typeof value === "string") return value.match(split ? /\S+/g : /.+/gs) ?? [];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value;
  throw new Error(`its claim ${name} is not a list of strings`);
}

/** Anyone can type another person's address into a provider that has not checked it. */
export function identifyingClaim(claims: JsonObject, name: string): string | undefined {
  if (name === "email" && (claims.email_verified === false || claims.email_verified === "false"))
    throw new Error("its email is not verified");
  return textClaim(claims, name);
}

/** For each property of a subject, the claim that holds it. */
export const propertyClaimsSchema = z.record(z.string().min(1), z.string().min(1)).default({});

export function propertiesOf(
  claims: JsonObject,
  names: Record<string, string>,
): Record<string, string> | undefined {
  const found = Object.entries(names).flatMap(([property, name]) => {
    const value = identifyingClaim(claims, name);
    return value === undefined ? [] : [[property, value] as const];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}
