// Placeholders in the settings, such as {subject}. The pack's `patterns` package reads them by the same rules.
import type { Subject } from "../call.js";
import { valueAt } from "../json/pointer.js";

/** Its one group is the name. {home} is apart, since it stands for several segments. */
export const PLACEHOLDER = /\{(tenant|subject(?:\.[^{}/*?\\]+)?)\}/g;

export const HOME = "{home}";

/** Undefined if the subject has no such text, or if it could reach outside its segment. */
export function placeholderValue(name: string, { id, tenant, properties }: Subject): string | undefined {
  const property = () => valueAt(properties, [name.slice("subject.".length)]);
  const value = name === "tenant" ? tenant : name === "subject" ? id : property();
  return typeof value === "string" && !/^\.{0,2}$|[/\\\0]/.test(value) ? value : undefined;
}
