// The hook's client. Its process ends with the event, so an outcome that can't be sent waits on disk for a later one.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  codeOf,
  type CompleteRequest,
  Octroi,
  remedyFor,
  type Screened,
} from "../typescript/src/enforce/index.js";
import { DAY_MS, digestOf, prune, stateFolder } from "./state.js";

/** Long enough for a replica to restart, so that the model still gets its result. */
const PATIENCE_MS = 5000;
const PAUSE_MS = 250;
const KEPT_MS = 30 * DAY_MS;
const MAX_SENT_AT_ONCE = 32;
/** A result that was not screened may hold a secret, so it is not written to disk. */
const NOT_KEPT = "The result is not on record, because the service could not be reached when the call ended.";

export class HookClient extends Octroi {
  override async complete(request: CompleteRequest): Promise<Screened> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await super.complete(request);
      } catch (error) {
        if (remedyFor(error) !== "retry" || Date.now() > deadline) {
          if (!isFinal(error)) keep(request);
          throw error;
        }
      }
      await sleep(PAUSE_MS);
    }
  }

  /** Sends the outcomes that earlier events could not. It never rejects: they stay for the next event. */
  async sendKeptOutcomes(): Promise<void> {
    const send = async (file: string) => {
      const kept = JSON.parse(readFileSync(file, "utf8")) as CompleteRequest;
      await super.complete(kept).catch((error) => {
        if (!isFinal(error)) throw error;
      });
      rmSync(file, { force: true });
    };
    try {
      const folder = stateFolder("outcomes");
      const names = prune(folder, KEPT_MS).filter((name) => name.endsWith(".json"));
      await Promise.allSettled(names.slice(0, MAX_SENT_AT_ONCE).map((name) => send(join(folder, name))));
    } catch {
      // The event's own use of the folder reports what is wrong with it.
    }
  }
}

/** Whether sending the same outcome again can't help. A refused token may be renewed. */
function isFinal(error: unknown): boolean {
  const ends = ["already_completed", "not_yours", "not_allowed", "unknown_decision"];
  return remedyFor(error) === "mend" || ends.includes(codeOf(error) ?? "");
}

function keep(request: CompleteRequest): void {
  const file = join(stateFolder("outcomes"), digestOf(request.decisionId));
  const result = request.result === undefined ? undefined : NOT_KEPT;
  writeFileSync(file, JSON.stringify({ ...request, result }));
  renameSync(file, `${file}.json`);
}
