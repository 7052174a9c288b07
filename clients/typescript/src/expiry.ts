// This host's clock may be behind the service's, so an allow also expires by the time since it was asked for.

interface Allow {
  decisionId: string;
  expiresAt?: string;
}

const UUID7_TIME = /^[\da-f]{8}-[\da-f]{4}(?=-7)/;
const askedAt = new WeakMap<Allow, number>();

/** Remembers, for `hasExpired`, that this answer was asked for now. */
export async function timed<Answer extends Allow>(pending: Promise<Answer>): Promise<Answer> {
  const now = performance.now();
  const answer = await pending;
  askedAt.set(answer, now);
  return answer;
}

export function hasExpired(allow: Allow): boolean {
  const expiresAt = Date.parse(allow.expiresAt ?? "");
  if (!(expiresAt > Date.now())) return true;
  // A decision's id begins with the service's time.
  const decidedAt = UUID7_TIME.exec(allow.decisionId)?.[0].replace("-", "");
  const asked = askedAt.get(allow);
  if (decidedAt === undefined || asked === undefined) return false;
  return performance.now() - asked >= expiresAt - parseInt(decidedAt, 16);
}
