// The only process that holds the payment provider's key. It takes a ticket and nothing else:
// the call to run comes from the service, so whoever sends the ticket cannot change it.
// It reads OCTROI_URL, OCTROI_TOKEN, PAYMENTS_URL, PAYMENTS_KEY and PORT, and prints its own URL.
import { createServer } from "node:http";
import { execute, Octroi } from "octroi/client";

const octroi = new Octroi({ url: process.env.OCTROI_URL, token: process.env.OCTROI_TOKEN });

async function refund({ decisionId, environment, action }) {
  if (environment?.server !== "payments" || action.name !== "refund") throw new Error("This is not a refund");
  const response = await fetch(process.env.PAYMENTS_URL, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.PAYMENTS_KEY}`, "idempotency-key": decisionId },
    body: JSON.stringify(action.arguments),
  });
  if (!response.ok) throw new Error(`The provider answered ${response.status}`);
  return `Refunded ${action.arguments.cents} cents on order ${action.arguments.order}`;
}

const server = createServer(async (request, response) => {
  try {
    const { status, result } = await execute(octroi, request.headers.ticket ?? "", refund);
    response.writeHead(status === "ok" ? 200 : 502).end(result);
  } catch (error) {
    response.writeHead(403).end(error.code);
  }
});

server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
