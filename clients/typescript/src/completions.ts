import { readCompletions } from "./answers.js";
import type { Send } from "./batch.js";
import { codeOf, isInvalidRequest, unavailable } from "./errors.js";
import type { JsonObject } from "./messages.js";

/** A larger result goes alone, so that screening it delays no other. */
const MAX_ITEM_LENGTH = 8192;
/** With that, a batch stays within the service's 1 MiB. */
const MAX_ITEMS = 32;

interface Waiting {
  body: string;
  resolve: (answer: unknown) => void;
  reject: (error: unknown) => void;
}

/** Sends a completion, given as JSON text with a `requestId`, together with the others of this turn of the event loop. */
export function batchCompletions(send: Send): (body: string) => Promise<unknown> {
  const waiting: Waiting[] = [];

  const sendAlone = ({ body, resolve }: Waiting): void => resolve(send("complete", body));

  async function sendTogether(batch: Waiting[]): Promise<void> {
    let completions: JsonObject[] = [];
    try {
      const requests = batch.map(({ body }) => body).join(",");
      ({ completions } = readCompletions(await send("completeBatch", `{"requests":[${requests}]}`)));
      if (completions.length !== batch.length)
        throw unavailable("the service answered a different number of requests");
    } catch (error) {
      if (!isInvalidRequest(error) && codeOf(error) !== "overloaded")
        return batch.forEach(({ reject }) => reject(error));
    }
    // Sending one again is safe. It then gets its own error, or its turn at another replica.
    batch.forEach((item, index) => {
      const response = completions[index]?.response;
      if (response) item.resolve(response);
      else sendAlone(item);
    });
  }

  function flush(): void {
    if (waiting.length === 1) sendAlone(waiting.pop()!);
    else if (waiting.length > 1) void sendTogether(waiting.splice(0));
  }

  return (body) => {
    if (body.length > MAX_ITEM_LENGTH) return send("complete", body);
    return new Promise((resolve, reject) => {
      if (waiting.length === 0) setImmediate(flush);
      if (waiting.push({ body, resolve, reject }) === MAX_ITEMS) flush();
    });
  };
}
