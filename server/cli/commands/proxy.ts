import { type Command, Option } from "commander";
import type { ProxyFlags } from "../../../clients/proxy/flags.js";
import { repeated, subcommand } from "../help.js";

/** The file of --config says these for each of its servers. */
const ONE_SERVER_FLAGS = [
  ...["server", "subject", "role", "tenant", "agent", "upstream", "header", "passEnv", "resolveLinks"],
  ...["allowRoots", "approvalWait", "resource", "issuer", "audience", "scope", "maxSessions"],
];

export function addProxyCommand(program: Command): void {
  subcommand(
    program,
    "proxy [command...]",
    "Guard an unmodified MCP server. Speaks stdio unless --listen or --config is given.",
    "--server files --subject u-17 --role analyst -- mcp-server-filesystem /srv/reports",
  )
    .option("--server <name>", "the server's name in the manifest")
    .addOption(
      new Option("--config <file>", "serve each server in this file at /NAME/mcp").conflicts(
        ONE_SERVER_FLAGS,
      ),
    )
    .option("--subject <id>", "the one subject that this proxy serves")
    .option("--role <role>", "a role of the subject (repeatable)", repeated)
    .option("--tenant <tenant>", "the subject's tenant")
    .option("--agent <agent>", "the agent that acts for the subject")
    .option("--upstream <url>", "a Streamable HTTP server, in place of a command")
    .option("--header <header>", 'a "NAME: VALUE" to send upstream (repeatable)', repeated)
    .option(
      "--pass-env <name>",
      "hand DATABASE_URL or DATABASE_OWNER_URL on to the command (repeatable)",
      repeated,
    )
    .addOption(
      new Option(
        "--resolve-links [arguments]",
        "give the server real paths in these arguments; with a remote --upstream, also turns on the resolving of links",
      ).preset("path,paths,source,destination"),
    )
    .option("--no-resolve-links", "don't look at this disk, for a server whose files are elsewhere")
    .option("--allow-roots", "let the client's roots reach the server")
    .option("--approval-wait <duration>", "how long a call waits for an approver")
    .option("--timeout <duration>", "how long to wait for the service", "5s")
    .option("--tls-ca <file>", "the authority that signed the service's certificate")
    .option("--tls-cert <file>", "this proxy's certificate, for mutual TLS with the service")
    .option("--tls-key <file>", "its key")
    .option("--listen <host:port>", "serve Streamable HTTP at /mcp")
    .option("--resource <url>", "the URL at which clients reach this proxy")
    .option("--issuer <url>", "an authorization server to send clients to (repeatable)", repeated)
    .option("--audience <audience>", "refuse tokens that were not issued for this audience")
    .option("--scope <scope>", "a scope for clients to ask for (repeatable)", repeated)
    .option("--max-sessions <count>", "how many sessions may be open at once", "128")
    .action(async (command: string[], flags: ProxyFlags) => {
      const { runProxy } = await import("../../../clients/proxy/proxy.js");
      await runProxy(command, flags);
    });
}
