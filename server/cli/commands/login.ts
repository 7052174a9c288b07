import { type Command, Option } from "commander";
import { ROLE_NAMES, type Viewer } from "../../access/rights.js";
import { commandTokens } from "../../../clients/common/credentials.js";
import { messageOf } from "../../errors.js";
import { repeated, subcommand } from "../help.js";
import { type Output, print } from "../output.js";
import { callService, serviceCommand } from "../service.js";
import type { LoginOptions } from "./login/login.js";

export function addLoginCommands(program: Command): void {
  subcommand(program, "login [url]", "Sign in with your company account", "https://octroi.example.com")
    .addOption(
      new Option("--role <role>", "what to sign in for; each role has a sign-in of its own")
        .choices(ROLE_NAMES)
        .default("enforcer"),
    )
    .option("--device", "sign in on another device (default: when this one has no display)")
    .option("--no-browser", "print the address to open, and start no browser")
    .addOption(
      new Option(
        "--upstream <url>",
        "sign in to this MCP server instead, for the stdio proxy and `manifest`",
      ).conflicts(["role", "device"]),
    )
    .option("--client-id <id>", "with --upstream: a client that you registered at its provider")
    .option("--redirect-url <url>", "that client's address, such as http://localhost:8765/callback")
    .option(
      "--scope <scope>",
      "with --upstream: a scope to ask for, in place of the server's (repeatable)",
      repeated,
    )
    .action(async (url: string | undefined, options: LoginOptions) =>
      (await import("./login/login.js")).login(url, options),
    );

  subcommand(program, "logout", "End your sessions, and delete their credentials")
    .option("--upstream <url>", "end only the sign-in to this MCP server")
    .action(async (options: { upstream?: string }) => (await import("./login/login.js")).logout(options));

  serviceCommand(program, "whoami", "Show who the service takes you for").action(whoami);
}

async function whoami(options: Output): Promise<void> {
  const asked = commandTokens().map((token) => callService<Viewer>("GET", "/v1/whoami", { tokens: [token] }));
  const results = await Promise.allSettled(asked);
  const callers = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  if (callers.length === 0) await asked[0];
  for (const result of results) if (result.status === "rejected") console.error(messageOf(result.reason));
  print(options, { callers }, () => callers.map(describe));
}

function describe({ id, name = id, role, signedIn, tenant, server, subject }: Viewer): string {
  const facts = [
    tenant && `tenant ${tenant}`,
    server && `server ${server}`,
    subject && !signedIn && `subject ${subject.id}`,
    subject?.roles.length && `subject roles: ${subject.roles.join(", ")}`,
  ];
  return [`${signedIn ? name : `The token ${name}`}, as ${role}`, ...facts.filter(Boolean)].join("; ");
}
