import { type Command, Option } from "commander";
import { ROLE_NAMES } from "../../access/rights.js";
import type { NewToken, Token } from "../../access/tokens.js";
import { subcommand } from "../help.js";
import { type Output, print, table } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";

interface CreateOptions extends Output {
  subject?: string;
  subjectRole?: string[];
  subjectProperty?: string[];
}

export function addTokenCommands(program: Command): void {
  const token = subcommand(program, "token", "Create, list and revoke tokens", "list");

  serviceCommand(
    token,
    "create",
    "Create a token and print it, this once",
    "--role enforcer --name files --server files --expires 90d",
  )
    .addOption(new Option("--role <role>", "what it may do").choices(ROLE_NAMES).makeOptionMandatory())
    .option("--name <name>", "who or what holds it, as the record shows it")
    .option("--expires <duration>", "such as 12h or 90d (default: never)")
    .option("--tenant <tenant>", "bind it to one tenant")
    .option("--server <name>", "bind it to one MCP server")
    .option("--subject <id>", "bind it to one person")
    .option("--subject-role <roles...>", "that person's roles")
    .option("--subject-property <name=value...>", "that person's properties, such as login=ann")
    .action(create);

  serviceCommand(token, "list", "List tokens").action(list);

  serviceCommand(token, "revoke <id>", "Revoke a token on every replica", "ID").action(
    async (id: string, options: Output) => {
      await callService("DELETE", servicePath`/v1/tokens/${id}`);
      print(options, { id, revoked: true }, () => `Revoked ${id}.`);
    },
  );
}

async function create({
  json,
  subject: id,
  subjectRole: roles,
  subjectProperty,
  ...rest
}: CreateOptions): Promise<void> {
  if ((roles ?? subjectProperty) && !id)
    throw new Error(`--subject-${roles ? "role" : "property"} needs --subject`);
  const properties = subjectProperty && propertiesIn(subjectProperty);
  const body = { ...rest, subject: id === undefined ? undefined : { id, roles, properties } };
  const created = await callService<NewToken>("POST", "/v1/tokens", { body });
  // The secret alone goes to standard output, so that a script can capture it.
  if (!json) console.error(`Created token ${created.id}. It is not shown again.`);
  print({ json }, created, () => created.token);
}

function propertiesIn(pairs: string[]): Record<string, string> {
  const properties = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!name || !value) throw new Error(`--subject-property takes NAME=VALUE, not ${pair}`);
    if (properties.has(name)) throw new Error(`--subject-property names ${name} twice`);
    properties.set(name, value);
  }
  return Object.fromEntries(properties);
}

async function list(options: Output): Promise<void> {
  const listed = await callService<{ tokens: Token[] }>("GET", "/v1/tokens");
  print(options, listed, () =>
    table(listed.tokens, "No token has been created.", {
      ID: (it) => it.id,
      ROLE: (it) => it.role,
      NAME: (it) => it.name,
      TENANT: (it) => it.tenant,
      SERVER: (it) => it.server,
      SUBJECT: (it) => it.subject && `${it.subject.id} (${it.subject.roles.join(", ")})`,
      "LAST USED": (it) => it.lastUsedAt,
      EXPIRES: (it) => (it.revokedAt ? "revoked" : it.expiresAt),
    }),
  );
}
