// Checks on the text of a call's arguments: secrets must not leave, and masks must not be written to files.
import type { Call } from "../../call.js";
import { withValues } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import type { Admitted, Entry } from "../../manifest/manifest.js";
import { maskArguments } from "../../screen/arguments.js";
import { hasMark } from "../../screen/marks.js";
import type { SecretRules } from "../../screen/rules.js";
import type { Target } from "../../targets/target.js";
import { type Answer, denial } from "../result.js";
import { secretsIn } from "../secrets.js";

interface ScreenedCall {
  secrets: SecretRules;
  call: Call;
  entry?: Entry;
}

/** These checks keep no mask, so its digest needs no key. */
const NO_KEY = Buffer.alloc(0);

/** The message is the same for a canary, so that the model can't tell one from a real secret. */
const SECRET_IN_ARGUMENTS = denial(
  "secret_in_arguments",
  "the arguments hold a secret, such as a password, a key or a token: send the call again without it",
);

/** Denies a call that holds a canary, or any secret if its tool screens every call. */
export function checkSecrets(screened: ScreenedCall): Answer | undefined {
  const { secrets, call, entry } = screened;
  const rules = { canaries: secrets.canaries, patterns: [], level: "canaries" } as const;
  if (rules.canaries.length > 0 && maskArguments(JSON.stringify(call.action.arguments ?? {}), rules, NO_KEY))
    return SECRET_IN_ARGUMENTS;
  return entry?.screenArguments ? denySecret(screened) : undefined;
}

/** Denies a call that would take a secret to a URL or a recipient, unless its tool has a setting of its own. */
export function checkOutgoing(screened: ScreenedCall, { entry, targets }: Admitted): Answer | undefined {
  return entry.screenArguments === undefined && targets.some(leadsOut) ? denySecret(screened) : undefined;
}

function denySecret({ secrets, call, entry }: ScreenedCall): Answer | undefined {
  const { arguments: sent = {} } = call.action;
  // An argument that is declared secret is meant to hold one.
  const others = withValues(
    sent,
    secretsIn(sent, entry).map(([path]) => [path, null]),
  );
  return (
    maskArguments(JSON.stringify(others), { ...secrets, level: "secrets" }, NO_KEY) && SECRET_IN_ARGUMENTS
  );
}

const WEB_CLIENT = /(?:^|\/)(?:curl|wget)$/;

/** A command that can't be read has no URL among its targets, so it is known by its program. */
function leadsOut({ type, program = "", mentions = [] }: Target): boolean {
  if (type !== "command") return type === "url" || type === "email";
  return [program as string, ...(mentions as string[])].some((word) => WEB_CLIENT.test(word));
}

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
