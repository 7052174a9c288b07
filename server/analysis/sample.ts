// A sample call, put together from its parts.
import { pathToFileURL } from "node:url";
import type { Call, Sandbox, Sensitivity } from "../call.js";
import type { Facts } from "../decision/input.js";
import { parsePointer } from "../json/pointer.js";
import type { Json } from "../json/value.js";
import { namesSame } from "../manifest/context.js";
import type { Listing } from "../manifest/listing.js";
import type { TargetSettings } from "../targets/derive.js";
import { TARGET_TYPES } from "../targets/registry.js";
import { argumentsFor } from "./arguments.js";
import { type Caller, fillPlaceholders } from "./entries.js";
import { filled } from "./patterns.js";

export interface Sample {
  call: Call;
  facts: Facts;
  /** The changed entry of the settings that it was made from. */
  entry?: string;
}

/** Who calls, and from where. It bears on several parts of a call, so each origin is explored apart. */
export interface Origin extends Caller {
  /** The listing whose schema the arguments are made for. */
  tool: Listing;
  now: number;
  sandbox?: Sandbox;
}

/** Some parts of a call. */
export interface Choice {
  /** By pointer, or under `URI`. */
  arguments?: Record<string, Json[]>;
  now?: number;
  labels?: string[];
  sensitivity?: Sensitivity;
  canConfirm?: boolean;
  cwd?: string;
}

/** Stands for the path in a resource's URI, where a pointer would stand for an argument. */
export const URI = "uri";

export function targetsOf({ method, name, entry }: Listing): TargetSettings[] {
  const isFile = method === "resources/read" && /^file:/i.test(name);
  return isFile
    ? [...entry.targets, { type: "file", from: URI, optional: false, recursive: true }]
    : entry.targets;
}

export const takesWords = (target?: TargetSettings): boolean =>
  Boolean(target && "argv" in target && target.argv);

export function sampleOf(origin: Origin, choice: Choice): Sample {
  const { tool, subject, home, sandbox } = origin;
  const { now = origin.now, labels, sensitivity, canConfirm, cwd } = choice;
  const { [URI]: [path] = [], ...chosen } = choice.arguments ?? {};
  for (const target of tool.entry.targets) {
    if (target.optional || Object.keys(chosen).some((pointer) => namesSame(pointer, target.from))) continue;
    const text = filled(fillPlaceholders(TARGET_TYPES.get(target.type)!.sampling.unlisted[0]!, origin));
    chosen[target.from] = [takesWords(target) ? [text] : text];
  }
  const assignments = Object.entries(chosen).map(
    ([pointer, values]) => [parsePointer(pointer), values] as const,
  );
  const name = typeof path === "string" ? pathToFileURL(path).href : tool.name;
  const call = {
    subject,
    action: { method: tool.method, name, arguments: argumentsFor(tool.schema, assignments) },
    resource: sensitivity && { sensitivity },
    environment: { server: tool.serverName, cwd, home, sandbox, canConfirm },
  };
  return { call, facts: { now, verified: false, labels } };
}
