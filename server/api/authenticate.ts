import type { Caller } from "../access/rights.js";
import { SESSION_PREFIX } from "../access/sign-in/secret.js";
import { bearerOf } from "../access/tokens.js";
import type { Service } from "./service.js";

/** The callers that a request may act as: a token's one, or one for each role of a person who signed in. */
export function authenticate(
  { tokens, signIn, lastUse }: Service,
  authorization: string | undefined,
  cookie?: string,
): Caller[] | Promise<Caller[]> {
  const secret = authorization === undefined && cookie ? cookie : bearerOf(authorization);
  const noted = (callers: Caller[]): Caller[] => {
    lastUse.note(callers[0]!);
    return callers;
  };
  return signIn && (secret === cookie || secret.startsWith(SESSION_PREFIX))
    ? signIn.authenticate(secret).then(noted)
    : noted([tokens.authenticate(secret)]);
}
