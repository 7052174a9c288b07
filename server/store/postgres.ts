import pg from "pg";
import type { Logger } from "pino";
import { type Connect, connector, disconnect } from "./connect.js";
import { type Database, databaseFailed, type Store } from "./database.js";
import { startMonitor } from "./monitor.js";
import { type Connection, createPool, type Pool } from "./pool.js";
import { type Session, startSession } from "./session.js";

export interface PostgresOptions {
  url: string;
  ownerUrl?: string;
  /** The longest wait for a connection, or for a statement on a decision's path. */
  timeoutMs: number;
  log: Logger;
}

const REPORT_TIMEOUT_MS = 60_000;
const NO_TIMEOUT = 0;

type Statement = [sql: string, values?: unknown[]];

/** Sends statements in one round trip, and resolves to the rows of each. */
type Send = (...statements: Statement[]) => Promise<never[][]>;

type Borrow = <T>(work: (send: Send, session: Session) => Promise<T>) => Promise<T>;

/** Holds at most 18 connections: 17 in its pools, and the monitor's. */
export function openPostgres({ url, ownerUrl, timeoutMs, log }: PostgresOptions): Store {
  const connect = connector(url, timeoutMs);
  const connectOwner = ownerUrl === undefined ? connect : connector(ownerUrl, timeoutMs);
  const monitor = startMonitor(connect, log);
  const pools: Pool[] = [];

  function discard(pool: Pool, connection: Connection, error: unknown): void {
    if (isFromBackend(error)) return pool.discard(connection);
    // PostgreSQL doesn't notice that a client has left while it waits, as for a synchronous standby. So the connection
    // is not replaced until its transaction has ended. Cancelling that would expose a commit that no standby has.
    pool.discard(connection, monitor.untilFree(connection.session.marker));
    // The server may be gone, and then each idle connection would cost a time-out of its own.
    for (const each of pools) each.closeIdle();
  }

  function borrower(open: Connect, size: number, statementMs: number): Borrow {
    const pool = createPool(() => openConnection(open, timeoutMs, statementMs), size, timeoutMs);
    pools.push(pool);
    return async (work) => {
      const connection = await pool.acquire().catch(databaseFailed);
      let failure: unknown;
      function fail(error: unknown): never {
        if (!failure) discard(pool, connection, (failure = error));
        return databaseFailed(failure);
      }
      const send: Send = (...statements) => roundTrip(connection.client, statements, statementMs).catch(fail);
      try {
        return await work(send, connection.session);
      } finally {
        if (!failure) pool.release(connection);
      }
    };
  }

  const database = (size: number, statementMs: number): Database =>
    databaseOn(borrower(connect, size, statementMs));
  const borrowOwner = borrower(connectOwner, 1, NO_TIMEOUT);
  return {
    record: database(4, timeoutMs),
    state: database(8, timeoutMs),
    reports: database(4, REPORT_TIMEOUT_MS),
    owner: databaseOn(borrowOwner),
    outsideTransaction: (sql) => borrowOwner(async (send) => void (await send([sql]))),
    listen: (channel, onNotice) => monitor.listen(channel, onNotice),
    close() {
      for (const each of [monitor, ...pools]) each.close();
      return Promise.resolve();
    },
  };
}

async function openConnection(connect: Connect, waitMs: number, statementMs: number): Promise<Connection> {
  const client = await connect();
  const query = async (sql: string) => (await roundTrip(client, [[sql]], waitMs))[0]!;
  try {
    return { client, session: await startSession({ query }, client.loginPid, statementMs) };
  } catch (error) {
    disconnect(client);
    throw error;
  }
}

/** Whether the backend itself failed the statement, and so has ended its transaction. A pooler's errors are class 08. */
function isFromBackend(error: unknown): boolean {
  return error instanceof pg.DatabaseError && !error.code?.startsWith("08");
}

function databaseOn(borrow: Borrow): Database {
  return {
    query: (sql, values) =>
      borrow(async (send, session) =>
        session.isPooled
          ? (await send([session.begin()], [sql, values], ["COMMIT"]))[1]!
          : (await send([sql, values]))[0]!,
      ),
    transaction: (work, lock) =>
      borrow(async (send, session) => {
        const query = async (sql: string, values?: unknown[]) => (await send([sql, values]))[0]!;
        await query(session.begin(lock));
        let result;
        try {
          result = await work({ query, script: query });
        } catch (error) {
          await query("ROLLBACK");
          throw error;
        }
        await query("COMMIT");
        return result;
      }),
  };
}

async function roundTrip(client: pg.Client, statements: Statement[], timeoutMs: number): Promise<never[][]> {
  // The time-out is also kept on this side, because a frozen server enforces none, and no server does during a commit.
  const giveUp = (): void => disconnect(client, new Error(`no answer within ${timeoutMs} ms`));
  const timer = timeoutMs === NO_TIMEOUT ? undefined : setTimeout(giveUp, timeoutMs);
  // If someone cancels the wait for a synchronous standby, COMMIT succeeds. Its warning has no code of its own.
  let missedStandby = false;
  const onNotice = ({ routine }: { routine?: string }) => (missedStandby ||= routine === "SyncRepWaitForLSN");
  const copies = statements.map(([, values = []]) => [...values]);
  client.on("notice", onNotice);
  try {
    const { stream } = client.connection;
    stream.cork();
    const results = statements.map(([sql], index) => client.query(sql, copies[index]));
    stream.uncork();
    const rows = (await Promise.all(results)).map(lastRows);
    if (missedStandby) throw new Error("the commit did not reach the synchronous standby");
    return rows;
  } finally {
    clearTimeout(timer);
    client.off("notice", onNotice);
    // The driver's callbacks are allocated in V8's old generation, and would keep the values until a full collection.
    for (const values of copies) values.fill(undefined);
  }
}

function lastRows(result: pg.QueryResult | pg.QueryResult[]): never[] {
  return (Array.isArray(result) ? result.at(-1)! : result).rows as never[];
}
