import { isObject, type JsonObject } from "../../typescript/src/enforce/index.js";
import { UnclearCall } from "../event.js";
import { absolutePath } from "../paths.js";

/** The input of a built-in tool. It notes which fields were read, so that every other one can be passed on. */
export class ToolInput {
  readonly #read = new Set<string>();
  readonly #lists = new Map<string, ToolInput[]>();

  constructor(
    readonly fields: JsonObject,
    readonly cwd: string,
  ) {}

  text(field: string): string {
    const value = this.fields[field];
    if (typeof value !== "string") throw new UnclearCall(`${field} must be text`);
    this.#read.add(field);
    return value;
  }

  optionalText(field: string): string | undefined {
    this.#read.add(field);
    return this.peek(field);
  }

  /** A text that is still to be passed on. Agents take null and empty text for a missing argument. */
  peek(field: string): string | undefined {
    const value = this.fields[field] ?? "";
    if (typeof value !== "string") throw new UnclearCall(`${field} must be text`);
    return value || undefined;
  }

  /** One text, a list of them, or none. */
  texts(field: string): string[] {
    const values = [this.fields[field] ?? []].flat().filter((value) => value !== "");
    if (!values.every((value) => typeof value === "string"))
      throw new UnclearCall(`${field} must be a list of texts`);
    this.#read.add(field);
    return values;
  }

  path(field: string): string {
    return absolutePath(this.text(field), this.cwd);
  }

  /** A missing folder is the working folder. */
  folder(field: string): string {
    return absolutePath(this.optionalText(field) ?? ".", this.cwd);
  }

  objects(field: string): ToolInput[] {
    const items = this.fields[field];
    if (!Array.isArray(items) || !items.every(isObject))
      throw new UnclearCall(`${field} must be a list of objects`);
    const inputs = items.map((item) => new ToolInput(item, this.cwd));
    this.#read.add(field);
    this.#lists.set(field, inputs);
    return inputs;
  }

  /** The fields that were not read, if there are any. `inert` names those to leave out, as `field` or `field=value`. */
  unread(inert: string[]): JsonObject | undefined {
    const unread = Object.entries(this.fields).filter(
      ([field, value]) =>
        value !== null &&
        !this.#read.has(field) &&
        !inert.includes(field) &&
        !inert.includes(`${field}=${JSON.stringify(value)}`),
    );
    for (const [field, inputs] of this.#lists) {
      const items = inputs.map((input) => input.unread(inert));
      if (items.some(Boolean)) unread.push([field, items.map((item) => item ?? {})]);
    }
    return unread.length > 0 ? Object.fromEntries(unread) : undefined;
  }
}
