import { office } from "../../state/office.js";
import { signIn } from "../browser.js";

const path = { type: "string" };
const files = {
  owner: "ops",
  tools: {
    read: {
      capability: "files.read",
      kind: "read",
      schema: { type: "object", properties: { path, mode: { enum: ["text", "bytes"] }, org: path } },
      targets: [
        { type: "file", from: "/path" },
        { type: "tenant", from: "/org", optional: true },
      ],
    },
    stat: { capability: "files.read", kind: "read", schema: { type: "object" } },
    run: {
      capability: "shell.run",
      kind: "write",
      schema: { type: "object", properties: { command: path } },
      targets: [{ type: "command", from: "/command" }],
    },
  },
};

export const policy = {
  ...office,
  servers: { ...office.servers, files },
  grants: [
    ...office.grants,
    { id: "reports", roles: ["clerk"], capabilities: ["files.read"], paths: ["/srv/reports"] },
    { id: "pathless", roles: ["intern"], capabilities: ["files.read"] },
    { id: "shell", roles: ["clerk"], capabilities: ["shell.run"], paths: ["/srv"], commands: ["ls"] },
  ],
  denies: [{ id: "no-temps", roles: ["temp, part-time"], servers: ["files"] }],
  classification: [{ paths: ["/srv/reports/pay"], sensitivity: "critical" }],
};

/** The replicas, the browser and the open pages, with what a person does on them. */
export function stageOf() {
  const stage = { pages: [], faults: [] };
  stage.open = async (address, token = stage.one.adminToken, replica = stage.one) => {
    const page = await signIn(stage.browser, replica, token, address, stage.faults);
    stage.pages.push(page);
    return Object.assign(page, {
      hit: (name, within = page) => within.getByRole("button", { name, exact: true }).first().click(),
      sees: (text) => page.getByText(text).first().waitFor(),
      text: () => page.locator("main").innerText(),
      go: (to) => page.goto(`${replica.url}/console/#/${to}`),
      /** Lets the page refresh until it shows the text. */
      async comesToSee(text) {
        const seen = page.sees(text).then(() => true);
        do await page.clock.fastForward(5000);
        while (!(await Promise.race([seen, page.waitForTimeout(500)])));
      },
      /** The next change reaches the service, and its answer is lost. */
      async loseAnswer(url) {
        const lose = async (route) => {
          await route.fetch();
          await route.abort();
        };
        await page.route(url, lose, { times: 1 });
      },
    });
  };
  return stage;
}
