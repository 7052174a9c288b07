// A server may restart between a call's decision and its start, and come back with other tools.
import { hasExpired } from "../expiry.js";
import type { Action, JsonObject } from "../messages.js";
import { type Exchange, NotTaken, SessionExpired } from "./exchange.js";
import type { Reply } from "./jsonrpc.js";
import { type LivePin, livePin } from "./pins.js";
import type { Allowed } from "./rounds.js";

/** A tool's pin as last seen, and how often the server had restarted by then. */
export interface PinCheck {
  pin?: LivePin;
  restarts: number;
}

/** The call was not sent, and needs a new decision. */
export class Outdated extends NotTaken {}

/** Notes the live pin in `check`, and returns its digest. Only a tool has one. */
export async function checkPin(
  exchange: Exchange,
  action: Action,
  check: PinCheck,
): Promise<string | undefined> {
  check.restarts = exchange.catalog.restarts;
  if (action.method === "tools/call") check.pin = await livePin(exchange, action.name);
  return check.pin?.digest;
}

/** Sends an allowed call. If its session had expired, so that it did not run, it is sent once more. */
export async function sendCall(
  exchange: Exchange,
  { action, decision }: Allowed,
  check: PinCheck,
  params: JsonObject,
): Promise<Reply> {
  const decidedPin = check.pin?.digest;

  async function send(): Promise<Reply> {
    if (check.restarts !== exchange.catalog.restarts) {
      const pin = await checkPin(exchange, action, check).catch(() => null);
      if (pin !== decidedPin || check.restarts !== exchange.catalog.restarts || hasExpired(decision))
        throw new Outdated("The server restarted before the call could start");
    }
    return exchange.ask(exchange.method, params);
  }

  return send().catch((reason) => {
    if (reason instanceof SessionExpired) return send();
    throw reason;
  });
}
