import { denialFor, readBatch, readDecision } from "./answers.js";
import { isInvalidRequest, unavailable } from "./errors.js";
import type { Decision } from "./messages.js";
import type { Method } from "./transport.js";

const MAX_ITEMS = 1000;
/** In UTF-16 units, each at most 3 bytes of UTF-8: well within the service's 8 MiB. */
const MAX_LENGTH = 1024 * 1024;
/** From this size a lone batch goes as two halves, so that one is evaluated while the other is committed. */
const HALVED_FROM = 48;

interface Waiting {
  body: string;
  resolve: (decision: Decision) => void;
}

export type Send = (method: Method, body: string) => Promise<unknown>;

/** Decides a request, given as JSON text, together with the others of this turn of the event loop. */
export function batchDecisions(send: Send): (body: string) => Promise<Decision> {
  let batch: Waiting[] = [];
  let length = 0;
  let underWay = 0;

  function start(part: Waiting[]): void {
    underWay++;
    const deciding = part.length === 1 ? decideAlone(send, part[0]!) : decideTogether(send, part);
    void deciding.then(() => underWay--);
  }

  function flush(): void {
    if (underWay === 0 && batch.length >= HALVED_FROM) start(batch.splice(0, batch.length >> 1));
    if (batch.length > 0) start(batch);
    batch = [];
    length = 0;
  }

  return (body) =>
    new Promise((resolve) => {
      if (batch.length === MAX_ITEMS || length + body.length > MAX_LENGTH) flush();
      if (batch.length === 0) setImmediate(flush);
      batch.push({ body, resolve });
      length += body.length;
    });
}

function decideAlone(send: Send, { body, resolve }: Waiting): Promise<void> {
  return send("decide", body).then(readDecision, denialFor).then(resolve);
}

async function decideTogether(send: Send, batch: Waiting[]): Promise<void> {
  try {
    const requests = batch.map(({ body }) => body).join(",");
    const { decisions } = readBatch(await send("decideBatch", `{"requests":[${requests}]}`));
    if (decisions.length !== batch.length)
      throw unavailable("the service answered a different number of requests");
    for (const [index, waiting] of batch.entries()) {
      const decision = readDecision(decisions[index]);
      if (decision.reasons[0]?.code === "answer_too_large") void decideAlone(send, waiting);
      else waiting.resolve(decision);
    }
  } catch (error) {
    // When a batch is refused for what it holds, only the request at fault should be denied.
    for (const waiting of batch) {
      if (isInvalidRequest(error)) void decideAlone(send, waiting);
      else waiting.resolve(denialFor(error));
    }
  }
}
