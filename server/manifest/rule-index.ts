// Lets the pack go straight to the rules that can apply, however many there are. See pack/rules.rego.
import { groupBy } from "./listing.js";
import type { ServerSettings, Settings } from "./schema.js";

/** The index's key in the data document. No bundle may bring its own. */
export const INDEX_KEY = "octroi_index";

/** Positions in `grants` and `denies`, of the top file or of one server. */
interface RuleIndex {
  /** By capability, then by role. */
  grants: Record<string, Record<string, number[]>>;
  /** By capability. */
  denies: Record<string, number[]>;
  /** The denies that name no capability. */
  general_denies: number[];
}

/** The data document's text with the index added. The rest stays as spelled, so no number is rounded. */
export function withRuleIndex(data: string, settings: Settings): string {
  const members = data.slice(data.indexOf("{") + 1);
  const servers = Object.entries(settings.servers ?? {}).map(
    ([name, own]) => [name, indexRules(own)] as const,
  );
  const index = { ...indexRules(settings), servers: Object.fromEntries(servers) };
  return `{"${INDEX_KEY}":${JSON.stringify(index)},${members}`;
}

function indexRules(settings: Settings | ServerSettings): RuleIndex {
  const grants = settings.grants ?? [];
  const denies = settings.denies ?? [];
  const byCapability = groupBy([...grants.keys()], (position) => grants[position]!.capabilities);
  const byRole = (positions: number[]) =>
    Object.fromEntries(groupBy(positions, (position) => grants[position]!.roles));
  return {
    grants: Object.fromEntries(
      [...byCapability].map(([capability, positions]) => [capability, byRole(positions)]),
    ),
    denies: Object.fromEntries(
      groupBy([...denies.keys()], (position) => denies[position]!.capabilities ?? []),
    ),
    general_denies: [...denies.keys()].filter((position) => !denies[position]!.capabilities),
  };
}
