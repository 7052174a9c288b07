// The driver's own pool can't try several hosts, and replaces a connection whose backend may still be running.
import type pg from "pg";
import { disconnect } from "./connect.js";
import type { Session } from "./session.js";

export interface Connection {
  client: pg.Client;
  session: Session;
}

export interface Pool {
  acquire(): Promise<Connection>;
  release(connection: Connection): void;
  /** Closes the connection. Its place in the pool stays taken until `gone` resolves. */
  discard(connection: Connection, gone?: Promise<void>): void;
  closeIdle(): void;
  close(): void;
}

const IDLE_MS = 10_000;

const refusal = (cause: string): Promise<never> => Promise.reject(new Error(cause));

export function createPool(connect: () => Promise<Connection>, size: number, waitMs: number): Pool {
  const idle: { connection: Connection; timer: NodeJS.Timeout }[] = [];
  const waiters = new Set<(outcome: Connection | Promise<Connection>) => void>();
  let taken = 0;
  let opening = 0;
  let closed = false;

  function grow(): void {
    while (taken < size && opening < waiters.size) void open();
  }

  function freePlace(): void {
    taken--;
    grow();
  }

  async function open(): Promise<void> {
    taken++;
    opening++;
    const attempt = connect().finally(() => opening--);
    try {
      const connection = await attempt;
      connection.client.on("error", () => closeIfIdle(connection));
      release(connection);
    } catch {
      const [waiter] = waiters;
      waiter?.(attempt);
      freePlace();
    }
  }

  function release(connection: Connection): void {
    if (closed) return discard(connection);
    const [waiter] = waiters;
    if (waiter) waiter(connection);
    else idle.push({ connection, timer: setTimeout(closeIfIdle, IDLE_MS, connection) });
  }

  function discard({ client }: Connection, gone = Promise.resolve()): void {
    disconnect(client);
    void gone.then(freePlace);
  }

  function closeIfIdle(connection: Connection): void {
    const index = idle.findIndex((entry) => entry.connection === connection);
    if (index < 0) return;
    clearTimeout(idle.splice(index, 1)[0]!.timer);
    discard(connection);
  }

  function closeIdle(): void {
    while (idle.length > 0) closeIfIdle(idle[0]!.connection);
  }

  function acquire(): Promise<Connection> {
    if (closed) return refusal("the store is closed");
    const entry = idle.pop();
    if (entry) {
      clearTimeout(entry.timer);
      return Promise.resolve(entry.connection);
    }
    return new Promise((resolve) => {
      const timer = setTimeout(() => waiter(refusal(`no connection was free within ${waitMs} ms`)), waitMs);
      function waiter(outcome: Connection | Promise<Connection>): void {
        clearTimeout(timer);
        waiters.delete(waiter);
        resolve(outcome);
      }
      waiters.add(waiter);
      grow();
    });
  }

  function close(): void {
    closed = true;
    for (const waiter of waiters) waiter(refusal("the store is closed"));
    closeIdle();
  }

  return { acquire, release, discard, closeIdle, close };
}
