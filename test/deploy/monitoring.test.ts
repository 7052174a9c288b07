// The alert rules, the dashboard and docs/reference/metrics.md, against a real Prometheus and a running service.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { repository, tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { programs } from "../support/programs.js";
import { startService } from "../support/service.js";

await programs("prometheus", "promtool");

const read = (path) => readFileSync(join(repository, path), "utf8");
const alerts = parse(read("deploy/prometheus/alerts.yaml")).groups.flatMap(({ rules }) => rules);
const dashboard = JSON.parse(read("deploy/grafana/dashboard.json"));
const manual = read("docs/reference/metrics.md");
const canary = randomUUID();

let service, prometheus, prometheusUrl;

/** The shipped configuration, but for its target and its pace. */
async function startPrometheus() {
  const config = read("deploy/prometheus/prometheus.yaml")
    .replace("127.0.0.1:8750", new URL(service.url).host)
    .replaceAll("15s", "250ms");
  const cwd = tempFolder({
    "prometheus.yml": config,
    "alerts.yaml": read("deploy/prometheus/alerts.yaml"),
    "metrics.token": await service.token("metrics"),
  });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=${address}`,
  ];
  prometheus = spawn("prometheus", flags, { cwd, stdio: "ignore" });
  prometheusUrl = `http://${address}`;
  await once(prometheus, "spawn");
}

async function promQuery(query) {
  const answer = await (
    await fetch(`${prometheusUrl}/api/v1/query?${new URLSearchParams({ query })}`)
  ).json();
  expect(answer).toMatchObject({ status: "success" });
  return answer.data.result;
}

async function makeTraffic() {
  const ask = (name) =>
    service.decide({
      subject: { id: "u-1", roles: ["clerk"] },
      action: { name },
      environment: { server: "mail" },
    });
  const [{ decisionId }] = await Promise.all(["read", "send", "unlisted"].map(ask));
  await service.ok("POST", "/v1/complete", { body: { decisionId, status: "ok", result: canary } });
  await service.api("POST", "/v1/decide", { body: {} });
}

beforeAll(async () => {
  const tools = { read: { capability: "read", kind: "read" }, send: { capability: "send", kind: "write" } };
  const grants = [
    { id: "read", roles: ["clerk"], capabilities: ["read"] },
    { id: "send", roles: ["clerk"], capabilities: ["send"], approval: { roles: ["manager"] } },
  ];
  const settings = { servers: { mail: { owner: "it", tools } }, grants, screen: { canaries: [canary] } };
  service = await startService({ bundle: packBundle(settings) });
  await startPrometheus();
  // A rate needs traffic both before and after a scrape.
  await eventually(async () => {
    await makeTraffic();
    expect(await promQuery("increase(octroi_request_errors_total[1m]) > 0")).not.toEqual([]);
  }, 45_000);
});

afterAll(async () => {
  if (prometheus?.kill("SIGKILL")) await once(prometheus, "close");
  await service.stop();
});

test("promtool passes the rules and their tests, which show each alert both firing and quiet", () => {
  const cwd = join(repository, "deploy/prometheus");
  execFileSync("promtool", ["check", "rules", "alerts.yaml"], { cwd });
  execFileSync("promtool", ["test", "rules", "alerts.test.yaml"], { cwd });
  const cases = parse(read("deploy/prometheus/alerts.test.yaml")).tests.flatMap((it) => it.alert_rule_test);
  expect(new Set(cases.map((it) => `${it.alertname} ${Boolean(it.exp_alerts)}`))).toEqual(
    new Set(alerts.flatMap(({ alert }) => [`${alert} true`, `${alert} false`])),
  );
});

test.each(alerts)("$alert reads series that exist, and is in the manual", async ({ alert, expr }) => {
  for (const selector of expr.match(/octroi_\w+(\{.*?\})?/g))
    expect(await promQuery(selector)).not.toEqual([]);
  expect(manual).toContain(`\`${alert}\``);
});

test("a real canary fires its alert, and a waiting approval starts its own", () =>
  eventually(async () => {
    const states = (await promQuery("ALERTS")).map(({ metric }) => [metric.alertname, metric.alertstate]);
    expect(Object.fromEntries(states)).toMatchObject({
      OctroiCanarySeen: "firing",
      OctroiApprovalsWaiting: "pending",
    });
  }));

test.each(dashboard.panels)(
  "the panel $title has numbers, and the labels of its legend",
  async ({ targets }) => {
    expect(targets).not.toEqual([]);
    for (const { expr, legendFormat } of targets) {
      const series = await promQuery(
        expr.replaceAll("$job", "octroi").replace(/\$__(range|rate_interval)/g, "5m"),
      );
      expect(series).not.toEqual([]);
      for (const { metric, value } of series) {
        expect(Number(value[1])).not.toBeNaN();
        for (const [, label] of legendFormat.matchAll(/\{\{(\w+)\}\}/g)) expect(metric).toHaveProperty(label);
      }
    }
  },
);

test("the dashboard's choice of jobs is not empty", async () => {
  const { query } = dashboard.templating.list.find(({ name }) => name === "job");
  const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query)!;
  expect(await promQuery(metric)).toMatchObject([{ metric: { [label]: "octroi" } }]);
});

test("the manual lists every metric with its type and labels, and no other", async () => {
  await service.push(packBundle({}), "?mode=shadow");
  const text = await service.ok("GET", "/metrics");
  const labelsOf = (name) => {
    const sample = new RegExp(`^${name}\\{(.*)\\}`, "m").exec(text)?.[1] ?? "";
    return [...sample.matchAll(/(\w+)="/g)].map(([, label]) => `\`${label}\``).join(", ");
  };
  const served = [...text.matchAll(/^# TYPE (\w+) (\w+)$/gm)]
    .filter(([, name]) => !/^octroi_(process|nodejs)_/.test(name))
    .map(([, name, type]) => [name, type, labelsOf(name)]);
  const listed = [...manual.matchAll(/^\| `(octroi_\w+)` *\| (\w+) *\| (.*?) *\|/gm)].map((row) =>
    row.slice(1),
  );
  expect(listed.sort()).toEqual(served.sort());
});
