// The grants that an approver may open for a while.
import { hash } from "node:crypto";
import { sortedJson } from "../../clients/common/json.js";
import type { Kind } from "../call.js";
import { valueAt } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import type { SettingsContext } from "./context.js";
import type { DocumentPlace } from "./problem.js";

/** All that a lasting approval opens. */
export interface Opening {
  /** As written. */
  grant: JsonObject;
  tools: { server: string; name: string; kind: Kind }[];
  /** The longest that it may last, as written. */
  lasts: string;
  /** Changes when the grant or one of its tools does. */
  digest: string;
}

/** By the grant's id. `written` is `data.octroi`. */
export function openingsOf({ grants }: SettingsContext, written: JsonObject): Map<string, Opening> {
  const at = (place: DocumentPlace) => valueAt(written, place.map(String)) as JsonObject;
  const lasting = grants.filter(({ rule }) => rule.approval?.lasts !== undefined);
  return new Map(
    lasting.map(({ rule, place, tools: listings }) => {
      const grant = at(place);
      const tools = listings.map(({ serverName, name, entry }) => ({
        server: serverName,
        name,
        kind: entry.kind,
      }));
      // A tool's kind and targets, and its server's root, say what the grant's own limits mean.
      const definitions = listings.map((it) =>
        sortedJson([it.place, it.server.root, it.server.default_schema, at(it.place)]),
      );
      const digest = hash("sha256", sortedJson([grant, definitions.sort()]), "base64url");
      return [rule.id, { grant, tools, lasts: valueAt(grant, ["approval", "lasts"]) as string, digest }];
    }),
  );
}
