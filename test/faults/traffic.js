// Agents that keep calling through the real client, and the ledger of what they saw and did.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { execute } from "../../dist/clients/typescript/src/index.js";
import { recordOutcome } from "../../dist/clients/typescript/src/enforce/outcome.js";
import { BUDGET_CALLS, shopCall } from "./policy.js";
import { CLIENT_MS, DATABASE_MS } from "./site.js";

const PAUSE_MS = 20;
// For a busy machine's late timers.
const SLACK_MS = 2000;
// A call may wait for its subject's last one, for a connection, and for a statement.
const SERVICE_MS = 4 * DATABASE_MS;

export function newLedger() {
  return {
    since: new Date().toISOString(),
    /** The decisions that a client saw allowed. */
    allows: [],
    /** The decisions whose outcome the service acknowledged. */
    outcomes: [],
    /** By intent: how often its side effect ran, and how often it may. */
    effects: new Map(),
    /** How many calls got no decision. */
    failures: 0,
    /** What was seen to go wrong on the spot. */
    objections: [],
  };
}

const ERRANDS = {
  async stateless(agent) {
    const call = shopCall("look");
    if ((await agent.decide(call)).allow) agent.act(call);
  },

  /** Both clients want the same thing, and each insists until it has been done. */
  async keyed(agent, other) {
    const call = { ...shopCall("order"), idempotencyKey: randomUUID() };
    await Promise.all([agent.runUntil("duplicate", call), other.runUntil("duplicate", call)]);
  },

  async budgeted(agent, other) {
    const call = shopCall("refund");
    await Promise.all([agent, other].map((it) => it.runUntil("budget_exhausted", call, BUDGET_CALLS)));
  },

  /** Two executors get the same ticket. */
  async ticketed(agent, other) {
    const call = shopCall("ship");
    const { allow, ticket } = await agent.decide(call);
    if (allow) await Promise.all([agent.execute(ticket), other.execute(ticket)]);
  },
};

export function agentOf(client, ledger, signal) {
  const agent = {
    async decide(call) {
      const decision = await timed(ledger, "decide()", CLIENT_MS, client.decide(call));
      const { allow, decisionId, reasons } = decision;
      const { code, message } = reasons[0];
      if (allow) ledger.allows.push(decisionId);
      else if (code === "unavailable") ledger.failures++;
      else if (!["duplicate", "in_progress", "budget_exhausted"].includes(code))
        ledger.objections.push(`a granted call was denied with ${code}: ${message}`);
      return decision;
    },
    act({ action: { arguments: args } }, most = 1) {
      ledger.effects.set(args.intent, { most, ran: (ledger.effects.get(args.intent)?.ran ?? 0) + 1 });
    },
    async runUntil(code, call, most) {
      while (!signal.aborted) {
        const { allow, decisionId, reasons } = await agent.decide(call);
        if (reasons[0].code === code) return;
        if (allow) {
          agent.act(call, most);
          const recording = recordOutcome({ client }, { decisionId, status: "ok", result: "done" });
          if ("result" in (await timed(ledger, "complete()", CLIENT_MS, recording)))
            ledger.outcomes.push(decisionId);
        } else await sleep(PAUSE_MS);
      }
    },
    async execute(ticket) {
      try {
        const running = execute(client, ticket, (call) => agent.act(call));
        const { decisionId, withheld } = await timed(ledger, "execute()", 2 * CLIENT_MS, running);
        if (!withheld) ledger.outcomes.push(decisionId);
      } catch (error) {
        if (error.remedy === "retry") ledger.failures++;
        else if (error.code !== "ticket_spent")
          ledger.objections.push(`a good ticket failed: ${error.message}`);
      }
    },
  };
  return agent;
}

/** Objects if `pending` outlasts its time-out, whether or not it ever settles. */
export function timed(ledger, what, timeoutMs, pending) {
  const object = () => ledger.objections.push(`${what} hung past its ${timeoutMs} ms`);
  const timer = setTimeout(object, timeoutMs + SLACK_MS);
  return pending.finally(() => clearTimeout(timer));
}

/** The client's own time-out would hide a service that hangs, so these calls have none. */
function probes(site, ledger, index) {
  const requests = [
    ["GET", "/readyz"],
    ["GET", "/metrics"],
    ["POST", "/v1/decide", { body: shopCall("look") }],
    ["POST", "/v1/decide", { body: shopCall("refund") }],
  ];
  return requests.map((request) => async () => {
    const answer = site.replicas[index].api(...request);
    await timed(ledger, request[1], SERVICE_MS, answer).catch(() => ledger.failures++);
    await sleep(10 * PAUSE_MS);
  });
}

export function startTraffic(site, ledger) {
  const stop = new AbortController();
  const clients = site.connect(site.tokens.agents);
  const agents = clients.map((client) => agentOf(client, ledger, stop.signal));
  const errands = Object.entries(ERRANDS).flatMap(([name, errand]) =>
    [agents, agents.toReversed()].map((pair) => ({ name, run: () => errand(...pair), done: 0 })),
  );
  const watchers = site.replicas
    .flatMap((_, index) => probes(site, ledger, index))
    .map((run) => ({ run, done: 0 }));
  const loops = [...errands, ...watchers].map(async (loop) => {
    for (; !stop.signal.aborted; loop.done++) await Promise.all([loop.run(), sleep(PAUSE_MS)]);
  });

  return {
    /** Resolves, once every agent has finished its errand and a whole new one, to those that did not. */
    async stuckAfter(timeoutMs) {
      const marks = errands.map(({ done }) => done + 2);
      const stuck = () => errands.filter(({ done }, index) => done < marks[index]).map(({ name }) => name);
      const deadline = performance.now() + timeoutMs;
      while (stuck().length > 0 && performance.now() < deadline) await sleep(PAUSE_MS);
      return stuck();
    },
    async stop() {
      stop.abort();
      await Promise.race([Promise.all(loops), sleep(3 * CLIENT_MS + SLACK_MS, undefined, { ref: false })]);
      for (const client of clients) client.close();
    },
  };
}
