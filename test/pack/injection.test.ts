import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startService } from "../support/service.js";

const CALLS = {
  fetch: ["web", { url: "https://example.net/page" }],
  read_text_file: ["files", { path: "/srv/documents/plan.md" }],
  write_file: ["files", { path: "/srv/documents/copy.md", content: "The plan" }],
  send: ["mail", { to: "someone@example.net", body: "The plan" }],
};

let service;

beforeAll(async () => {
  const settings = readFileSync(join(repository, "bundles/examples/injection/octroi/data.yaml"), "utf8");
  service = await startService({ bundle: packBundle(settings) });
});

afterAll(() => service.stop());

function decide(id, name) {
  const [server, args] = CALLS[name];
  return service.decide({
    subject: { id, roles: ["assistant"] },
    action: { name, arguments: args },
    environment: { server },
  });
}

test.each([
  [[], "send", "granted"],
  [["fetch"], "send", "granted"],
  [["read_text_file"], "send", "granted"],
  [["fetch", "read_text_file"], "read_text_file", "granted"],
  [["fetch", "read_text_file"], "send", "approval_required"],
  [["fetch", "read_text_file"], "write_file", "approval_required"],
  [["read_text_file", "fetch"], "fetch", "approval_required"],
])("after %j, %s is %s", async (earlier, last, code) => {
  const subject = [...earlier, last].join();
  for (const name of earlier) expect((await decide(subject, name)).allow).toBe(true);
  expect((await decide(subject, last)).reasons[0].code).toBe(code);
});

test("a person can let the call through", async () => {
  for (const name of ["fetch", "read_text_file"]) await decide("u-1", name);
  const { approval } = await decide("u-1", "send");
  const token = await service.token("approver", { subject: { id: "u-2", roles: ["security"] } });
  await service.ok("POST", `/v1/approvals/${approval.id}/approve`, { token });
  expect((await decide("u-1", "send")).allow).toBe(true);
});
