import { columnText, type Facets } from "../../audit/row.js";
import { KINDS } from "../../call.js";
import { valueAt } from "../../json/pointer.js";
import type { Json } from "../../json/value.js";

/** Finds the searchable fields in an input, whether nested as in the native API or at the top level. */
export function facetsOfInput(input: Json): Facets {
  const first = (...paths: string[][]): string | undefined =>
    columnText(
      paths
        .map((path) => valueAt(input, path))
        .find((value) => typeof value === "string" || typeof value === "number")
        ?.toString(),
    );
  const kind = valueAt(input, ["action", "kind"]);
  return {
    tenant: first(["subject", "tenant"], ["user", "tenant"], ["tenant"]),
    server: first(["environment", "server"], ["server"]),
    subject: first(["subject", "id"], ["user", "id"], ["subject"], ["user"]),
    agent: first(["subject", "agent"], ["agent"]),
    session: first(["environment", "session"], ["session"]),
    tool: first(["tool"], ["action", "name"], ["action"]),
    kind: KINDS.find((known) => known === kind),
  };
}
