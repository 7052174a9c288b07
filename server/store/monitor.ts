// The one connection outside the pools. It runs nothing that waits for a lock or a commit, so it works during a stall.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Logger } from "pino";
import { messageOf } from "../errors.js";
import { type Connect, disconnect } from "./connect.js";

export interface Monitor {
  listen(channel: string, onNotice: () => void): void;
  /** Resolves once the session with this marker has no transaction on the server that the URL leads to now. */
  untilFree(marker: bigint): Promise<void>;
  close(): void;
}

const CHECK_MS = 100;
const RECONNECT_MS = 250;
const ANSWER_MS = 1000;

export function startMonitor(connect: Connect, log: Logger): Monitor {
  const listeners = new Map<string, () => void>();
  const awaited = new Map<string, (() => void)[]>();
  let client: pg.Client | undefined;
  let closed = false;

  async function ask<Row extends object>(on: pg.Client, sql: string, values?: unknown[]): Promise<Row[]> {
    const timer = setTimeout(() => disconnect(on, new Error("the server does not answer")), ANSWER_MS);
    return (await on.query<Row>(sql, values).finally(() => clearTimeout(timer))).rows;
  }

  async function reportFreeMarkers(on: pg.Client): Promise<void> {
    const free = await ask<{ marker: string }>(
      on,
      `SELECT marker::pg_catalog.text FROM pg_catalog.unnest($1::bigint[]) marker
       WHERE pg_catalog.pg_try_advisory_xact_lock(marker) AND marker NOT IN (
         SELECT pid FROM pg_catalog.pg_locks WHERE locktype = 'virtualxid' AND pid <> pg_catalog.pg_backend_pid())`,
      [[...awaited.keys()]],
    );
    for (const { marker } of free) {
      for (const resolve of awaited.get(marker)!) resolve();
      awaited.delete(marker);
    }
  }

  /** Ends when the connection is lost. */
  async function watch(on: pg.Client): Promise<void> {
    const channels = new Set<string>();
    let lost = false;
    on.on("notification", ({ channel }) => listeners.get(channel)?.()).on("end", () => (lost = true));
    while (!closed && !lost) {
      for (const channel of listeners.keys()) {
        if (!channels.has(channel)) await ask(on, `LISTEN ${pg.escapeIdentifier(channel)}`);
        channels.add(channel);
      }
      if (awaited.size > 0) await reportFreeMarkers(on);
      await sleep(CHECK_MS, undefined, { ref: false });
    }
  }

  async function run(): Promise<void> {
    while (!closed) {
      try {
        await watch((client = await connect()));
      } catch (error) {
        log.debug({ error: messageOf(error) }, "cannot listen for changes; polling instead");
      }
      if (client) disconnect(client);
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  void run();
  return {
    listen: (channel, onNotice) => void listeners.set(channel, onNotice),
    untilFree: (marker) =>
      new Promise((resolve) => awaited.set(`${marker}`, [...(awaited.get(`${marker}`) ?? []), resolve])),
    close() {
      closed = true;
      if (client) disconnect(client);
    },
  };
}
