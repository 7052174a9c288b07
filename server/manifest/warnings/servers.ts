// Settings of a whole server that weaken its grants.
import type { Problem } from "../problem.js";
import type { Context } from "./context.js";

export function* checkServers({ settings }: Context): Generator<Problem> {
  for (const [name, server] of Object.entries(settings.servers ?? {})) {
    if (server.mode === "observe") {
      const whom = server.enforce_for.length > 0 ? "subjects without a role in enforce_for" : "anyone";
      yield {
        code: "observe_only",
        place: ["servers", name, "mode"],
        message: `this server only observes, so no grant or deny rule stops a call by ${whom}`,
        cure: `See what it would deny with \`octroi audit search --server ${name} --would-deny\`, then remove this line`,
      };
    }
    const targets = Object.values(server.tools ?? {}).flatMap((tool) => tool.targets);
    if (
      server.default_schema === "public" &&
      targets.some((it) => "dialect" in it && it.dialect === "mysql")
    ) {
      yield {
        code: "default_schema",
        place: ["servers", name, "default_schema"],
        message: "a bare table name is judged as public.NAME, but MySQL looks in the connection's database",
        cure: "Set default_schema to the name of that database",
      };
    }
  }
}
