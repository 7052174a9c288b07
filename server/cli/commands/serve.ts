import { type Command, Option } from "commander";
import { subcommand } from "../help.js";
import { reportFailure } from "../output.js";
import type { ServeFlags } from "../serve/configuration.js";
import { REAL_TIMING } from "../serve/timing.js";

const FLAGS = [
  ["--http <host:port>", "where HTTP listens (default: 127.0.0.1:8750)"],
  ["--grpc <host:port>", "where gRPC listens (default: 127.0.0.1:8751)"],
  ["--probes <host:port>", "also answer /healthz and /readyz here, without TLS"],
  ["--trust <keys...>", "public keys whose bundles may run"],
  ["--data-dir <dir>", "the data folder (default: .octroi)"],
  ["--bundle <file>", "a signed bundle to push at start"],
  ["--config <file>", "a YAML configuration file"],
  ["--log-level <level>", "debug, info, warn or error (default: info)"],
  ["--tls-cert <file>", "serve both APIs over TLS with this certificate"],
  ["--tls-key <file>", "its private key"],
  ["--tls-client-ca <file>", "require client certificates that this authority signed"],
] as const;

const ENVIRONMENT = `
Environment:
  DATABASE_URL        PostgreSQL; without it, PGlite in the data folder
  DATABASE_OWNER_URL  if set, the only role that migrates and prunes
  OCTROI_ADMIN_TOKEN  a first token with the role admin
  OCTROI_AUDIT_KEY    the secret behind seals and keyed digests, shared by replicas`;

export function addServeCommand(program: Command, timing = REAL_TIMING): void {
  const command = subcommand(
    program,
    "serve",
    "Run the decision service",
    "--trust security.pub.pem --bundle policy.tar.gz",
  );
  for (const [flags, description] of FLAGS) {
    const option = new Option(flags, description);
    command.addOption(option.env(`OCTROI_${option.name().replaceAll("-", "_").toUpperCase()}`));
  }
  command
    .option("--dev", "make a key and tokens in the data folder, and run the shipped pack")
    .addHelpText("after", ENVIRONMENT)
    .action(async (flags: ServeFlags) => {
      if (command.getOptionValueSource("trust") === "env")
        flags.trust = flags.trust
          ?.join()
          .split(/\s*,\s*/)
          .filter(Boolean);
      const { serve } = await import("../serve/serve.js");
      await serve(flags, timing).catch(reportFailure);
      // Sockets and workers that were opened before a failure, or that outlast the drain, end with the process.
      process.exit();
    });
}
