// Which grants, servers and enforcers the record shows in use. Its memory depends on how many of those there are.
import type { Caller } from "../access/rights.js";
import { listSessions } from "../access/sign-in/store.js";
import { listTokens, type Token } from "../access/tokens.js";
import { decisionPages, type ReportEvent } from "../audit/pages.js";
import { columnText } from "../audit/row.js";
import { type DecisionBody, effectOfRow, isBound, isInScope, mayRun, type Scope } from "../audit/stored.js";
import type { Pipeline } from "../decision/pipeline.js";
import { isoTime } from "../time/clock.js";

interface Use {
  calls: number;
  lastCall?: string;
}

/** A token, or a person with all their sign-ins. */
interface Enforcer {
  token?: string;
  name?: string;
  tenant?: string;
}

export interface UsageReport {
  decisions: number;
  /** The time of the oldest decision that was read. The record may not reach back as far as was asked. */
  firstCall?: string;
  /** By the calls that each let run, fewest first. A reader who is bound to nothing also gets the unused ones. */
  grants: (Use & { grant: string })[];
  /** By the calls that were let run. */
  servers: (Use & { server?: string; tenant?: string; subject?: string })[];
  quietSince: string;
  /** The enforcers that have asked for no decision since `quietSince`, the longest quiet first. */
  quiet: (Use & Enforcer)[];
  /** Whether some list was too long, so that names are missing from it. */
  truncated: boolean;
}

const MAX_LISTED = 100_000;

export async function* reportUsage(
  service: Pipeline,
  reader: Caller,
  { since, quiet }: { since: number; quiet: number },
): AsyncGenerator<ReportEvent<UsageReport>> {
  const { store, revisions, clock } = service;
  const now = clock();
  const quietSince = Math.max(since, now - quiet);
  const tokens = new Map((await listTokens(store.reports)).map((token) => [token.id, token]));
  const grants = tally<{ grant: string }>();
  const servers = tally<Omit<UsageReport["servers"][number], keyof Use>>();
  const enforcers = tally<Enforcer>();

  // The policy spans every tenant and server, so a bound reader may not list it.
  if (!isBound(reader)) for (const grant of revisions.active?.manifest?.grantIds ?? []) grants.add({ grant });
  for (const token of tokens.values())
    if (isLiveEnforcer(token, now) && token.createdAt.getTime() < quietSince && isWithin(reader, token))
      enforcers.add(holderOf(token));
  for (const { role, person, createdAt } of await listSessions(store.reports, now))
    if (role === "enforcer" && createdAt.getTime() < quietSince && isWithin(reader, person))
      enforcers.add({ name: person.id, tenant: columnText(person.tenant) });

  const pages = await decisionPages(store.reports, reader, { since, until: now + 1 });
  let done = 0;
  let firstCall: string | undefined;
  for (let page = await pages.read(); page.length > 0; page = await pages.read(page.at(-1))) {
    for (const row of page) {
      const { time, grant, caller } = JSON.parse(row.body) as DecisionBody;
      const [server, tenant, subject] = [row.server, row.tenant, row.subject].map((it) => it ?? undefined);
      const token = tokens.get(caller.id);
      firstCall ??= time;
      if (token && isLiveEnforcer(token, now)) enforcers.add(holderOf(token), time);
      else if (!token && caller.name !== undefined) enforcers.add({ name: caller.name, tenant }, time);
      if (!mayRun(effectOfRow(row))) continue;
      if (grant !== undefined) grants.add({ grant }, time);
      servers.add({ server, tenant, subject }, time);
    }
    done += page.length;
    yield { progress: { done, total: Math.max(pages.total, done) } };
  }

  const lastAt = ({ lastCall }: Use): number => (lastCall ? Date.parse(lastCall) : 0);
  const report: UsageReport = {
    decisions: done,
    firstCall,
    grants: grants.list().sort((a, b) => a.calls - b.calls),
    servers: servers
      .list()
      .sort((a, b) => (a.server ?? "").localeCompare(b.server ?? "") || b.calls - a.calls),
    quietSince: isoTime(quietSince),
    quiet: enforcers
      .list()
      .filter((enforcer) => lastAt(enforcer) < quietSince)
      .sort((a, b) => lastAt(a) - lastAt(b)),
    truncated: [grants, servers, enforcers].some((counted) => counted.isFull()),
  };
  yield { report };
}

function isLiveEnforcer({ role, revokedAt, expiresAt }: Token, now: number): boolean {
  return role === "enforcer" && !revokedAt && (expiresAt?.getTime() ?? Infinity) > now;
}

function isWithin(reader: Scope, { tenant, server }: Scope): boolean {
  return isInScope(reader, { tenant: columnText(tenant) ?? null, server: columnText(server) ?? null });
}

function holderOf({ id, name, tenant }: Token): Enforcer {
  return { token: id, name, tenant };
}

interface Tally<Name> {
  /** Counts a call at `time`. Without one, it only lists the name. */
  add(name: Name, time?: string): void;
  list(): (Name & Use)[];
  isFull(): boolean;
}

function tally<Name extends object>(): Tally<Name> {
  const uses = new Map<string, Use>();
  return {
    add(name, time) {
      const key = JSON.stringify(name);
      const calls = (uses.get(key)?.calls ?? 0) + Number(time !== undefined);
      if (uses.has(key) || uses.size < MAX_LISTED) uses.set(key, { calls, lastCall: time });
    },
    list: () => [...uses].map(([key, use]) => ({ ...(JSON.parse(key) as Name), ...use })),
    isFull: () => uses.size === MAX_LISTED,
  };
}
