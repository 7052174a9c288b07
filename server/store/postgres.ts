import pg from "pg";
import type { Logger } from "pino";
import { messageOf } from "../errors.js";
import { type Database, databaseFailed, lockStatement, type Store, type Transaction } from "./database.js";

export interface PostgresOptions {
  url: string;
  ownerUrl?: string;
  /** The longest wait for a connection, or for a statement on a decision's path. */
  timeoutMs: number;
  log: Logger;
}

const REPORT_TIMEOUT_MS = 60_000;
const RELISTEN_MS = 1000;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A dead connection fails its next query too, and that is where it is reported. */
function ignore(): void {}

export function openPostgres({ url, ownerUrl, timeoutMs, log }: PostgresOptions): Store {
  const shared = { connectionTimeoutMillis: timeoutMs, application_name: "octroi", keepAlive: true, types };
  const closers: (() => Promise<void>)[] = [];

  // The time-out is kept on this side: a frozen server enforces none.
  function pool(connectionString: string, max: number, queryTimeoutMs?: number): Database {
    const connections = new pg.Pool({ ...shared, connectionString, max, query_timeout: queryTimeoutMs });
    connections.on("error", ignore).on("connect", (client) => client.on("error", ignore));
    closers.push(() => connections.end());
    return poolDatabase(connections, queryTimeoutMs);
  }

  return {
    record: pool(url, 3, timeoutMs),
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

function poolDatabase(pool: pg.Pool, timeoutMs = 0): Database {
  // The server ends a transaction whose replica has hung or vanished, so that its locks don't outlive it.
  const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${timeoutMs};
    SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs}`;
  return {
    query: (sql, values) => rowsOf(pool.query(sql, values)),
    async transaction(work, lock) {
      const client = await pool.connect().catch(databaseFailed);
      let broken = false;
      const send = <Row>(sql: string, values?: unknown[]): Promise<Row[]> =>
        rowsOf<Row>(client.query(sql, values)).catch((error: unknown) => {
          broken = true;
          throw error;
        });
      const tx: Transaction = { query: send, script: send };
      try {
        await send(lock === undefined ? begin : `${begin}; ${lockStatement(lock)}`);
        const result = await work(tx);
        await send("COMMIT");
        return result;
      } catch (error) {
        if (!broken) await send("ROLLBACK");
        throw error;
      } finally {
        client.release(broken);
      }
    },
  };
}

function rowsOf<Row>(pending: Promise<pg.QueryResult | pg.QueryResult[]>): Promise<Row[]> {
  return pending.then((result) => [result].flat().at(-1)!.rows as Row[], databaseFailed);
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
