import pg from "pg";
import type { Logger } from "pino";
import { messageOf } from "../errors.js";
import { type Database, databaseFailed, lockStatement, type Queryable, type Store } from "./database.js";

export interface PostgresOptions {
  url: string;
  ownerUrl?: string;
  /** The longest wait for a connection, or for a statement on a decision's path. */
  timeoutMs: number;
  log: Logger;
}

const REPORT_TIMEOUT_MS = 60_000;
const RELISTEN_MS = 1000;
const KEEP_ALIVE_MS = 10_000;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A dead connection fails its next query too, and that is where it is reported. */
function ignore(): void {}

export function openPostgres({ url, ownerUrl, timeoutMs, log }: PostgresOptions): Store {
  const shared = {
    connectionTimeoutMillis: timeoutMs,
    application_name: "octroi",
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    types,
  };
  const suspicion = { since: 0 };
  const closers: (() => Promise<void>)[] = [];

  // The time-out is kept on this side: a frozen server enforces none.
  function pool(connectionString: string, max: number, queryTimeoutMs?: number): Database {
    const connections = new pg.Pool({ ...shared, connectionString, max, query_timeout: queryTimeoutMs });
    connections.on("error", ignore).on("connect", (client) => client.on("error", ignore));
    closers.push(() => connections.end());
    return poolDatabase(borrower(connections, suspicion), queryTimeoutMs);
  }

  return {
    record: pool(url, 4, timeoutMs),
    state: pool(url, 8, timeoutMs),
    reports: pool(url, 4, REPORT_TIMEOUT_MS),
    owner: pool(ownerUrl ?? url, 1),
    listen(channel, onNotice) {
      closers.push(listen({ ...shared, connectionString: url }, channel, onNotice, log));
    },
    async close() {
      await Promise.all(closers.map((close) => close()));
    },
  };
}

type Borrow = <T>(work: (send: Queryable["query"], isBroken: () => boolean) => Promise<T>) => Promise<T>;

/**
 * Lends connections, and drops one whose statement failed. When one falls silent, its server may be gone, so
 * every connection that has been idle since is dropped too, in all pools, instead of costing a time-out each.
 */
function borrower(pool: pg.Pool, suspicion: { since: number }): Borrow {
  const idleSince = new WeakMap<pg.PoolClient, number>();

  async function connect(): Promise<pg.PoolClient> {
    for (;;) {
      const client = await pool.connect().catch(databaseFailed);
      if ((idleSince.get(client) ?? Infinity) > suspicion.since) return client;
      client.release(true);
    }
  }

  return async (work) => {
    const client = await connect();
    let broken = false;
    function fail(error: unknown): never {
      broken = true;
      if (!(error instanceof pg.DatabaseError)) suspicion.since = performance.now();
      return databaseFailed(error);
    }
    try {
      return await work(
        (sql, values) => send(client, sql, values).then(lastRows<never>, fail),
        () => broken,
      );
    } finally {
      idleSince.set(client, performance.now());
      client.release(broken);
    }
  };
}

/** The driver's callbacks are born in V8's old generation, and would keep the values until a full collection. */
function send(client: pg.PoolClient, sql: string, values: unknown[] = []): Promise<pg.QueryResult> {
  const lent = [...values];
  return client.query(sql, lent).finally(() => lent.fill(undefined));
}

function lastRows<Row>(result: pg.QueryResult | pg.QueryResult[]): Row[] {
  return [result].flat().at(-1)!.rows as Row[];
}

function poolDatabase(borrow: Borrow, timeoutMs = 0): Database {
  // The server ends a transaction whose replica has hung or vanished, so that its locks don't outlive it.
  const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${timeoutMs};
    SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs}`;
  return {
    query: (sql, values) => borrow((send) => send(sql, values)),
    transaction: (work, lock) =>
      borrow(async (send, isBroken) => {
        try {
          await send(lock === undefined ? begin : `${begin}; ${lockStatement(lock)}`);
          const result = await work({ query: send, script: send });
          await send("COMMIT");
          return result;
        } catch (error) {
          if (!isBroken()) await send("ROLLBACK");
          throw error;
        }
      }),
  };
}

/** Keeps one connection listening until the returned function is called. */
function listen(
  config: pg.ClientConfig,
  channel: string,
  onNotice: () => void,
  log: Logger,
): () => Promise<void> {
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  const reconnectLater = (): void => void (retry = setTimeout(connect, RELISTEN_MS));

  function connect(): void {
    const next = (client = new pg.Client(config));
    next.on("notification", onNotice).on("error", ignore).on("end", reconnectLater);
    next
      .connect()
      .then(() => next.query(`LISTEN ${pg.escapeIdentifier(channel)}`))
      .catch((error: unknown) => {
        log.debug({ error: messageOf(error) }, "cannot listen for changes; polling instead");
        void next.end();
      });
  }

  connect();
  return () => {
    clearTimeout(retry);
    return client.off("end", reconnectLater).end();
  };
}
