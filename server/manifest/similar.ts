// Agents join a server's name and a tool's into one, and alter their punctuation. This finds what such a name may be.
import { groupBy } from "./listing.js";
import type { Entry, Manifest } from "./manifest.js";

const folded = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

export function similarTools(entries: readonly Entry[]): Manifest["similarTools"] {
  let index: Map<string, Entry[]> | undefined;
  return (joined) => {
    const tools = () => entries.filter(({ method }) => method === "tools/call");
    index ??= groupBy(tools(), ({ server, name }) => [folded(server + name)]);
    return (index.get(folded(joined)) ?? []).map(({ server, name }) => ({ server, name }));
  };
}
