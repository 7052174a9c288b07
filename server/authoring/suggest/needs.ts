// What a grant must list to cover one call.
import { posix } from "node:path";
import { exceeds, type Sensitivity } from "../../call.js";
import type { JsonObject } from "../../json/value.js";
import type { Admitted } from "../../manifest/manifest.js";
import { settingsSchema } from "../../manifest/schema.js";

/** One entry of one of a grant's lists. */
export interface Need {
  key: string;
  value: string;
  /** For a file, the folder that may stand for it and its siblings. */
  folder?: string;
}

export interface CallNeeds {
  needs: Need[];
  /** Set if it is above what a grant reaches by default. */
  sensitivity?: Sensitivity;
  /** Why a person must judge such calls. */
  doubt?: string;
}

interface Found extends Partial<Need> {
  doubt?: string;
  /** Whether the call only reads what the entry names. Absent if the tool's kind says it. */
  reads?: boolean;
}

const DESTRUCTIVE = "they are destructive";
/** Folders that hold far more than any one job needs. */
const BROAD_FOLDER =
  /^\/(?:(?:bin|boot|dev|etc|lib|mnt|opt|private|proc|root|run|srv|sys|tmp|usr|var|Volumes)|(?:home|Users)(?:\/[^/]+)?)?$/;
const TAKES_FOLDER = /dir|folder|list|tree|search|grep|find|glob|repo|git/i;

const FINDERS: Record<string, (target: JsonObject, call: Admitted) => Found[] | undefined> = {
  tenant: () => [],
  file: fileNeeds,
  url: urlNeeds,
  sql: sqlNeeds,
  email: ({ address }) => [{ key: "recipients", value: address as string }],
  command: commandNeeds,
};

/** Undefined if no narrow grant can cover the call. `writer` is a tool with the same capability that writes. */
export function needsOf(call: Admitted, writer: string | undefined): CallNeeds | undefined {
  const lists = call.targets.map((target) => FINDERS[target.type as string]?.(target, call));
  if (lists.includes(undefined)) return undefined;
  const found = (lists as Found[][]).flat();
  const sensitivity = exceeds(call.sensitivity, "internal") ? call.sensitivity : undefined;
  const onlyReads = call.entry.kind === "read" || found.some(({ reads }) => reads);
  const doubts = [
    call.entry.kind === "destructive" && DESTRUCTIVE,
    ...found.map(({ doubt }) => doubt),
    sensitivity && `they reach ${sensitivity} data`,
    writer !== undefined &&
      onlyReads &&
      `they only read, but this grant would also let ${JSON.stringify(writer)} write`,
  ];
  const needs = found.map(({ key, value, folder }) => ({ key: key!, value: value!, folder }));
  return { needs, sensitivity, doubt: doubts.find(Boolean) || undefined };
}

function fileNeeds(target: JsonObject, { entry }: Admitted): Found[] | undefined {
  if (target.unresolved) return undefined;
  const path = target.path as string;
  const key = target.access && target.access !== "read" ? "write_paths" : "paths";
  if (BROAD_FOLDER.test(path))
    return [{ key, value: path, doubt: "a grant for this folder covers all that is below it" }];
  // The record does not say whether a path is a folder, and two folders must not become the one above them.
  const isFile =
    target.via === "command"
      ? posix.extname(path) !== "" && !target.glob
      : !TAKES_FOLDER.test(`${entry.name} ${target.from as string}`);
  const folder = posix.dirname(path);
  const doubt = target.access === "remove" ? DESTRUCTIVE : undefined;
  return [{ key, value: path, folder: isFile && !BROAD_FOLDER.test(folder) ? folder : undefined, doubt }];
}

function urlNeeds(target: JsonObject): Found[] | undefined {
  const { scheme, host, port, address, credentials } = target as Record<string, string | number | undefined>;
  if (credentials || port === undefined) return undefined;
  const value = scheme === "https" && port === 443 ? `${host}` : `${scheme}://${host}:${port}`;
  const isOdd = address === "link_local" || address === "reserved";
  return [{ key: "hosts", value, doubt: isOdd ? "they go to a link-local or reserved address" : undefined }];
}

function sqlNeeds(target: JsonObject, { entry }: Admitted): Found[] | undefined {
  const { tables, written, unlisted_functions } = target as Record<string, string[]>;
  if (target.access === "other" || (target.access === "write" && entry.kind === "read")) return undefined;
  return [
    ...tables!.map((value) => ({ key: "tables", value, reads: !written!.includes(value) })),
    ...unlisted_functions!.map((value) => ({
      key: "functions",
      value,
      doubt: "they call unusual SQL functions",
    })),
  ];
}

function commandNeeds({ program, args, described, wrapper, fault }: JsonObject): Found[] | undefined {
  if (fault) return undefined;
  if (wrapper) return [];
  if (described) return [{ key: "commands", value: described as string }];
  const words = [program as string, ...(args as string[])];
  return words.some((word) => word === "..." || /^$|\s/.test(word))
    ? undefined
    : [{ key: "commands", value: words.join(" ") }];
}

/** Whether the settings can hold this text under a grant's `key`, and would take it for itself and no pattern. */
export function isWritable(key: string, text: string): boolean {
  if (/[*{}\ufffd\p{Cc}\p{Cs}\p{Cf}\p{Default_Ignorable_Code_Point}]/u.test(text)) return false;
  const grant = { id: "id", roles: ["role"], capabilities: ["capability"], [key]: [text] };
  return settingsSchema.safeParse({ grants: [grant] }).success;
}
