// What a grant must list to cover one call.
import { exceeds, type Sensitivity } from "../../call.js";
import type { Admitted } from "../../manifest/manifest.js";
import { settingsSchema } from "../../manifest/schema.js";
import { DESTRUCTIVE, type Need } from "../../targets/advice.js";
import { adviceFor } from "../../targets/registry.js";

export interface CallNeeds {
  needs: Need[];
  /** Set if it is above what a grant reaches by default. */
  sensitivity?: Sensitivity;
  /** Why a person must judge such calls. */
  doubt?: string;
}

/** Undefined if no narrow grant can cover the call. `writer` is a tool with the same capability that writes. */
export function needsOf(call: Admitted, writer: string | undefined): CallNeeds | undefined {
  const lists = call.targets.map((target) => {
    const advice = adviceFor(target.type);
    return advice ? advice.needs(target, call.entry) : [];
  });
  if (!lists.every((list) => list !== undefined)) return undefined;
  const needs = lists.flat();
  const sensitivity = exceeds(call.sensitivity, "internal") ? call.sensitivity : undefined;
  const onlyReads = call.entry.kind === "read" || needs.some(({ reads }) => reads);
  const doubts = [
    call.entry.kind === "destructive" && DESTRUCTIVE,
    ...needs.map(({ doubt }) => doubt),
    sensitivity && `they reach ${sensitivity} data`,
    writer !== undefined &&
      onlyReads &&
      `they only read, but this grant would also let ${JSON.stringify(writer)} write`,
  ];
  return { needs, sensitivity, doubt: doubts.find(Boolean) || undefined };
}

/** Whether the settings can hold this text under a grant's `key`, and would take it for itself and no pattern. */
export function isWritable(key: string, text: string): boolean {
  if (/[*{}\ufffd\p{Cc}\p{Cs}\p{Cf}\p{Default_Ignorable_Code_Point}]/u.test(text)) return false;
  const grant = { id: "id", roles: ["role"], capabilities: ["capability"], [key]: [text] };
  return settingsSchema.safeParse({ grants: [grant] }).success;
}
