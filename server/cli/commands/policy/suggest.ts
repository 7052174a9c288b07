import { createInterface } from "node:readline";
import type { StoredRow } from "../../../audit/stored.js";
import { messageOf, OctroiError } from "../../../errors.js";
import { suggestGrants } from "../../../authoring/suggest/grants.js";
import { countUsage } from "../../../authoring/suggest/usage.js";
import { suggestionsAsYaml } from "../../../authoring/suggest/yaml.js";
import { print } from "../../output.js";
import { requestService } from "../../service.js";
import { loadFolder } from "../../../authoring/check.js";

export interface SuggestFlags {
  since: string;
  until?: string;
  server?: string;
}

export async function suggestPolicy(folder: string, flags: SuggestFlags): Promise<void> {
  const { revision } = await loadFolder(folder, { regoTests: false });
  revision.release();
  const { manifest } = revision;
  const entries = manifest?.entries ?? [];
  if (!manifest || !entries.some(({ server }) => server === (flags.server ?? server))) {
    const missing = flags.server === undefined ? "no tools" : `no tools for the server ${flags.server}`;
    throw new OctroiError(
      "unknown_server",
      `${folder} lists ${missing}: start with \`octroi manifest draft\``,
    );
  }
  const usage = await countUsage(allowedRows(flags), manifest);
  print({}, undefined, () => suggestionsAsYaml(suggestGrants(usage), usage, entries));
}

async function* allowedRows(flags: SuggestFlags): AsyncGenerator<StoredRow> {
  const response = await requestService("GET", "/v1/audit/export", { query: { ...flags, allow: true } });
  try {
    for await (const line of createInterface(response)) yield JSON.parse(line) as StoredRow;
    if (!response.complete) throw new Error("the connection closed");
  } catch (error) {
    throw new Error(`the record could not be read to its end: ${messageOf(error)}`, { cause: error });
  }
}
