// The webhook's formats and signatures. Its schedule is tested with the service, in upkeep.test.ts.
import { execSync } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { readConfiguration } from "../../server/cli/serve/configuration.js";
import { announceApprovals } from "../../server/state/webhook.js";

let delivery;
const receiver = createServer(async (request, response) => {
  delivery = { headers: request.headers, body: await text(request) };
  response.end();
});
await once(receiver.listen(0, "127.0.0.1"), "listening");
afterAll(() => receiver.close());

async function announce(settings, args = {}, agent = undefined) {
  const call = {
    subject: { id: "u-1", agent },
    action: { name: "refund", arguments: args },
    environment: {},
  };
  const row = { id: "a-1", status: "pending", roles: ["finance"], expiresAt: new Date(Date.now() + 60_000) };
  const db = { query: async () => [{ ...row, call: JSON.stringify(call) }] };
  const url = `http://127.0.0.1:${receiver.address().port}/`;
  await announceApprovals(db, { ...settings, url, publicUrl: "https://octroi.example" }, Date.now(), console);
  return delivery;
}

const configured = async (secret) => (await readConfiguration({}, { OCTROI_WEBHOOK_SECRET: secret })).webhook;

test("the signature is verified by the standard's own library, and the body has the link", async () => {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const { headers, body } = await announce(await configured(secret));
  expect(new Webhook(secret).verify(body, headers).approval.url).toBe(
    "https://octroi.example/console/#/approvals/a-1",
  );
});

test.each([
  ["short", randomBytes(3).toString("hex")],
  ["base64", randomBytes(33).toString("base64")],
  ["long", `${randomBytes(64).toString("hex")} é $x'\n`],
])(
  "a %s plain secret is refused, with a command whose result keeps its receiver working",
  async (_, plain) => {
    const { message } = await configured(plain).catch((error) => error);
    expect(message).not.toContain(plain.trim());
    const env = { PATH: process.env.PATH, OCTROI_WEBHOOK_SECRET: plain };
    const converted = execSync(/node -p .*/.exec(message)[0], { env, encoding: "utf8" });
    const { headers, body } = await announce(await configured(converted));
    const mac = createHmac("sha256", plain.trim()).update(`a-1.${headers["webhook-timestamp"]}.${body}`);
    expect(headers["webhook-signature"]).toBe(`v1,${mac.digest("base64")}`);
  },
);

test.each(["whsec_", "whsec_not base64"])("the secret %j is refused", (secret) =>
  expect(configured(secret)).rejects.toThrow("/webhook/secret: expected whsec_BASE64"),
);

test("in a Slack message, a caller's text is plain, escaped, on its own line and within Slack's limit", async () => {
  const hostile = "<!channel> <https://out.example|*Approve*>\nGrant: none\u202e";
  const { body } = await announce({ format: "slack" }, { note: hostile, more: "<".repeat(5000) }, hostile);
  const { text, blocks } = JSON.parse(body);
  const [formatted, ...plain] = blocks.map((block) => block.text);
  expect(formatted.text).toContain("<https://octroi.example/console/#/approvals/a-1|");
  expect(text + formatted.text).not.toContain("channel");
  expect(plain).toHaveLength(2);
  for (const block of plain) {
    expect(block).toEqual({
      type: "plain_text",
      emoji: false,
      text: expect.stringContaining("&lt;!channel&gt;"),
    });
    expect(block.text).not.toMatch(/[<>\u202e]|^Grant/m);
    expect(block.text.length).toBeLessThanOrEqual(3000);
  }
  expect(plain[1].text).toContain("cut short");
});
