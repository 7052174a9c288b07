// Checks on the text of a call's arguments: secrets must not leave, and masks must not be written to files.
import type { Action } from "../call.js";
import type { Revision } from "../control/revision.js";
import type { JsonObject } from "../json/value.js";
import type { Admitted, Entry } from "../manifest/manifest.js";
import { hasMark } from "../screen/marks.js";
import type { MaskedArguments, Redaction } from "../screen/rules.js";
import type { ArgumentScreener } from "../screen/screener.js";
import { type Answer, denial } from "./result.js";
import { secretsIn, withValues } from "./secrets.js";

/** The arguments with their secrets masked, or undefined if they hold none that the bundle looks for. */
export async function findSecrets(
  screener: ArgumentScreener,
  { secrets: rules }: Revision,
  { arguments: sent }: Action,
  entry: Entry | undefined,
  callerId = "",
): Promise<MaskedArguments | undefined> {
  if (!sent) return undefined;
  let masked = sent;
  const redactions: Redaction[] = [];
  const mask = async (args: JsonObject, level: "canaries" | "secrets") => {
    const found = await screener.maskArguments(args, rules, level, callerId);
    redactions.push(...found.redactions);
    return found.arguments;
  };
  if (rules.canaries.length > 0) masked = await mask(masked, "canaries");
  if (entry?.screenArguments) {
    // An argument that is declared secret is meant to hold one, and the record conceals it anyway.
    const declared = secretsIn(masked, entry);
    const others = withValues(
      masked,
      declared.map(([path]) => [path, null]),
    );
    masked = withValues(await mask(others, "secrets"), declared);
  }
  return redactions.length > 0 ? { arguments: masked, redactions } : undefined;
}

/** The message is the same for a canary, so that the model can't tell one from a real secret. */
export const SECRET_IN_ARGUMENTS = denial(
  "secret_in_arguments",
  "the arguments hold a secret, such as a password, a key or a token: send the call again without it",
);

const MASKED_CONTENT =
  "the arguments hold a mask or a cut mark, which stands for text that was hidden from you, and writing it would " +
  "destroy that text: edit only the lines that you mean to change, and leave out those with a mask or a cut mark";

/** Denies a call that would write a mask or a cut mark over the text that it stands for. */
export function checkMasks({ entry, targets, arguments: args }: Admitted): Answer | undefined {
  if (entry.allowMasks || !targets.some((target) => mayWriteFile(target, entry))) return undefined;
  return hasMark(JSON.stringify(args)) ? denial("masked_content", MASKED_CONTENT) : undefined;
}

function mayWriteFile(target: JsonObject, entry: Entry): boolean {
  // Only a described program is known to write nothing but its file targets.
  if (target.type === "command") return !target.described || target.fault !== undefined;
  return target.type === "file" && (target.access ? target.access === "write" : entry.kind !== "read");
}
