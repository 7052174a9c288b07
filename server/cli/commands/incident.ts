// A responder's commands.
import type { Command } from "commander";
import type { Page } from "../../audit/search/search.js";
import type { Block, BlockList } from "../../control/blocks.js";
import type { Serialized } from "../../json/raw.js";
import { subcommand } from "../help.js";
import { type Output, print, printWarnings, table } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";

export function addIncidentCommands(program: Command): void {
  const block = subcommand(program, "block", "The emergency stop", "list");

  serviceCommand(
    block,
    "add",
    "Deny every matching call, on every replica",
    '--agent mailer --reason "runaway loop" --for 4h',
  )
    .option("--subject <id>", "stop this subject")
    .option("--agent <name>", "stop this agent")
    .option("--session <id>", "stop this session")
    .option("--server <name>", "stop this MCP server")
    .option("--tool <name>", "stop this tool, on any server")
    .option("--kind <kind>", "stop read, write or destructive calls")
    .option("--tenant <tenant>", "within this tenant only")
    .requiredOption("--reason <text>", "why, for the record")
    .option("--for <duration>", "such as 30m or 4h (default: until lifted)")
    .action(async ({ json, ...body }: Output) => {
      const added = await callService<Block>("POST", "/v1/blocks", { body });
      print(
        { json },
        added,
        () =>
          `Blocked ${added.field} ${added.value} until ${added.expiresAt ?? "lifted"} (block ${added.id}).`,
      );
      await warnIfUnseen(added);
    });

  serviceCommand(block, "list", "List the blocks in force").action(list);

  serviceCommand(block, "lift <id>", "Lift a block", "ID").action(async (id: string, options: Output) => {
    await callService("DELETE", servicePath`/v1/blocks/${id}`);
    print(options, { id, lifted: true }, () => `Lifted ${id}.`);
  });

  serviceCommand(
    program,
    "release <decision>",
    "Free the idempotency key of a call whose outcome is unknown",
    "DECISION",
  ).action(async (id: string, options: Output) => {
    const released = await callService("POST", servicePath`/v1/decisions/${id}/release`);
    print(options, released, () => `Released ${id}: the call may be tried again.`);
  });
}

/** A block matches a name whole, so one that is misspelled stops nothing. */
async function warnIfUnseen({ field, value, tenant }: Serialized<Block>): Promise<void> {
  const query = { [field]: value, tenant: tenant ?? undefined, limit: 1, brief: true };
  const page = await callService<Page>("GET", "/v1/decisions", { query }).catch(() => undefined);
  if (page?.decisions.length === 0 && !page.next)
    printWarnings([`no call on record has the ${field} ${JSON.stringify(value)}: check its spelling`]);
}

async function list(options: Output): Promise<void> {
  const listed = await callService<BlockList>("GET", "/v1/blocks");
  print(options, listed, () =>
    table([...listed.blocks, ...(listed.inherited ?? [])], "No block is in force.", {
      ID: (it) => it.id,
      STOPS: (it) => `${it.field} ${it.value}`,
      TENANT: (it) => it.tenant,
      BY: (it) => it.createdBy,
      EXPIRES: (it) => it.expiresAt,
      REASON: (it) => it.reason,
    }),
  );
}
