import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { call, canary, decideAll, exportText, officeBundle, parseLines, run } from "./archive.js";

const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

let service, ids;
beforeAll(async () => {
  service = await startService({ bundle: officeBundle() });
  const more = { session: "s-1", agent: "bot", traceparent: `00-${TRACE}-00f067aa0ba902b7-01` };
  ids = [await run(service, call("send", { to: "private-argument" }, more), "private-result")];
  for (const request of [
    call("read", { path: "/srv/a", "private-name": 1 }, { tenant: "other" }),
    call("note", {}),
    call("note", { text: canary }),
    { action: "unreadable" },
  ])
    ids.push(...(await decideAll(service, [request])));
});
afterAll(() => service.stop());

const exported = async (...flags) =>
  (await service.cli(["audit", "export", "--format", "ocsf", ...flags])).stdout;

test("each call is one API Activity event, with no argument, result or message", async () => {
  const text = await exported();
  expect(text).not.toContain("private-");
  const [done, denied, unfinished, alarming, unreadable] = parseLines(text);
  expect(parseLines(text).map(({ metadata }) => metadata.uid)).toEqual(ids);
  expect(done).toMatchObject({
    time: Date.parse((await service.record(ids[0])).time),
    class_uid: 6003,
    type_uid: 600303,
    action_id: 1,
    status_id: 1,
    status_code: "granted",
    is_alert: false,
    metadata: { tenant_uid: "acme" },
    actor: { user: { uid: "u-1" }, app_name: "bot", session: { uid: "s-1" } },
    api: { operation: "send", service: { name: "files" } },
    policy: { name: "notes", uid: "office" },
    trace: { uid: TRACE },
  });
  expect(denied).toMatchObject({
    action_id: 2,
    disposition_id: 2,
    status_id: 2,
    status_code: "invalid_arguments",
  });
  expect(unfinished).toMatchObject({ activity_id: 2, action_id: 1, status_id: 0 });
  expect(alarming).toMatchObject({ is_alert: true, severity_id: 4 });
  // OCSF requires an actor and an operation.
  expect(unreadable).toMatchObject({ actor: { app_uid: expect.any(String) }, api: { operation: "unknown" } });
});

test("--payloads adds them, and filters apply", async () => {
  const [done, denied] = parseLines(await exported("--payloads"));
  expect(done.api).toMatchObject({
    request: { data: { to: "private-argument" } },
    response: { data: "private-result" },
  });
  expect(denied.status_detail).toContain("private-name");
  expect(parseLines(await exportText(service, "?format=ocsf&tool=send"))).toHaveLength(1);
  expect((await service.cli(["audit", "export", "--payloads"])).stderr).toContain("needs the format ocsf");
});

test("a feed gives the same events, each once, and mends a line that was cut off", async () => {
  const folder = tempFolder();
  const feed = () => exported("--cursor", join(folder, "cursor"), "-o", join(folder, "events"));
  await feed();
  appendFileSync(join(folder, "events"), '{"time":17');
  await run(service, call("note"));
  await feed();
  const sorted = (text) => text.split("\n").sort();
  expect(sorted(readFileSync(join(folder, "events"), "utf8"))).toEqual(
    sorted(await exportText(service, "?format=ocsf")),
  );
});

test("a bound reader's feed has its own tenant's events alone", async () => {
  const token = await service.token("auditor", { tenant: "other" });
  const { rows } = await service.ok("POST", "/v1/audit/feed", {
    body: { format: "ocsf", payloads: true },
    token,
  });
  expect(rows).toMatchObject([{ metadata: { uid: ids[1] }, api: { request: { data: { path: "/srv/a" } } } }]);
});
