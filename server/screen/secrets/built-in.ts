// The finders that need no setting, and the quick test that spares most texts from most of them.
import { findAssignments, findDefaults, findReversedPairs } from "./assignments.js";
import { findCards } from "./cards.js";
import { findCollections } from "./collections.js";
import { findSecretColumns } from "./columns.js";
import { findCommandSecrets, PROGRAM_HINT } from "./commands.js";
import { SECRET_HINT } from "./names.js";
import { findPasswords, PASSWORD_HINTS } from "./passwords.js";
import { findPrivateKeys } from "./private-keys.js";
import type { Finder } from "./span.js";
import { findBearerTokens, findJwts, findPasswordHashes, findProviderTokens } from "./tokens.js";

export const BY_SHAPE = [findProviderTokens, findJwts, findPasswordHashes, findCards];
const ALL = [
  findPrivateKeys,
  ...BY_SHAPE,
  findPasswords,
  findBearerTokens,
  findAssignments,
  findDefaults,
  findReversedPairs,
  findCollections,
  findSecretColumns,
  findCommandSecrets,
];
const SHORTEST_SECRET = "secret=x".length;
/** A text that is one name or path has no context. */
const SPACE_OR_SIGN = /[^\w./-]/;

/** A secret that is not known by its shape has one of these near it. Joined in one pattern, they take longer. */
const HINTS = [SECRET_HINT, PROGRAM_HINT, ...PASSWORD_HINTS, /Bearer /];

export function hasHint(text: string): boolean {
  return HINTS.some((hint) => hint.test(text));
}

export const findBuiltIn: Finder = (text, report) => {
  if (text.length < SHORTEST_SECRET) return;
  for (const find of SPACE_OR_SIGN.test(text) && hasHint(text) ? ALL : BY_SHAPE) find(text, report);
};
