import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { root } from "../toolchain/run.js";
import { cliPath, startService, writeReports } from "./stage.js";

const OWN_SERVER = join(root, "examples/files-server.js");
const FILESYSTEM_SERVER = join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

export async function showDemo(databaseUrl) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "octroi-demo-")));
  const reports = join(folder, "reports");
  const agents = [];
  let service;
  try {
    writeReports(reports);
    console.log(`Starting Octroi on ${databaseUrl ? "PostgreSQL" : "an embedded database"}…`);
    service = await startService(folder, reports, databaseUrl);
    const { token } = await service.api("/v1/tokens", { role: "enforcer" });
    const env = { OCTROI_URL: service.url, OCTROI_TOKEN: token };
    console.log(`The policy lets analysts read ${reports}, except hr/, and write nothing.`);

    console.log("\n1. A server built on the official SDK, with guard() (examples/files-server.js)");
    const guarded = await connectAgent([OWN_SERVER], env, reports, agents);
    await guarded("read_text_file", "q3.txt");
    await guarded("read_text_file", "hr/salaries.csv");

    console.log("\n2. Their rows, read back from the database");
    await showRecord(service, reports);

    console.log("\n3. The official filesystem server, unmodified, behind `octroi proxy`");
    const proxy = [cliPath, "proxy", "--server", "files", "--subject", "u-17", "--role", "analyst"];
    const proxied = await connectAgent(
      [...proxy, "--", process.execPath, FILESYSTEM_SERVER, reports],
      env,
      reports,
      agents,
    );
    await proxied("read_text_file", "q3.txt");
    await proxied("read_text_file", "deploy.txt");
    await proxied("write_file", "forged.txt", { content: "Revenue doubled." });
    console.log(
      `   forged.txt ${existsSync(join(reports, "forged.txt")) ? "was written" : "does not exist"}`,
    );

    console.log("\n4. The first call again, with Octroi stopped");
    await service.stop();
    await guarded("read_text_file", "q3.txt");
  } finally {
    await Promise.all(agents.map((agent) => agent.close()));
    await service?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Resolves to a function that calls a tool on one of the reports and prints what the model would read. */
async function connectAgent(args, env, reports, agents) {
  const agent = new Client({ name: "demo", version: "1.0.0" });
  agents.push(agent);
  await agent.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  return async (name, file, more) => {
    const { isError, content } = await agent.callTool({
      name,
      arguments: { path: join(reports, file), ...more },
    });
    console.log(`   ${name} ${file}\n     ${isError ? "deny " : "allow"}  ${content[0].text}`);
  };
}

async function showRecord(service, reports) {
  const { decisions } = await service.api("/v1/decisions");
  for (const decisionId of decisions.map((row) => row.decisionId).sort()) {
    const { allow, reasons, request, outcome } = await service.api(`/v1/decisions/${decisionId}`);
    const call = `${request.subject.id} ${request.action.name} ${request.action.arguments.path.slice(reports.length + 1)}`;
    const ending = outcome ? `, outcome ${outcome.status}` : "";
    console.log(`   ${decisionId}  ${allow ? "allow" : "deny "}  ${call} (${reasons[0].code}${ending})`);
  }
}
