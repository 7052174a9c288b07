import type { Command } from "commander";
import type { ListedSession } from "../../access/sign-in/store.js";
import { subcommand } from "../help.js";
import { type Output, print, table } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";

export function addSessionCommands(program: Command): void {
  const session = subcommand(program, "session", "List and end people's sign-ins", "list");
  serviceCommand(session, "list", "List who is signed in").action(list);
  serviceCommand(session, "end [id]", "End a session on every replica", "--subject u-17")
    .option("--subject <id>", "end all of this person's sessions")
    .action(end);
}

async function list(options: Output): Promise<void> {
  const listed = await callService<{ sessions: ListedSession[] }>("GET", "/v1/sessions");
  print(options, listed, () =>
    table(listed.sessions, "Nobody is signed in.", {
      ID: (it) => it.id,
      PERSON: (it) => it.person.id,
      TENANT: (it) => it.person.tenant,
      FOR: (it) => it.role ?? "console",
      CONFIRMED: (it) => it.confirmedAt,
      "LAST USED": (it) => it.lastUsedAt,
      EXPIRES: (it) => it.expiresAt,
    }),
  );
}

async function end(id: string | undefined, { subject, json }: Output & { subject?: string }): Promise<void> {
  if (!id === !subject) throw new Error("give either a session's id or --subject");
  const path = id ? servicePath`/v1/sessions/${id}` : "/v1/sessions";
  const answer = await callService<{ ended: string[] }>("DELETE", path, { query: { subject } });
  print({ json }, answer, () => answer.ended.map((each) => `Ended ${each}.`));
}
