// The server and tool of an MCP call. Most agents alter their names, such as `my-tickets` to `my_tickets`.
import type { McpCall } from "./agents/agent.js";
import { type HookEvent, UnclearCall } from "./event.js";
import type { HookOptions } from "./options.js";

/** The call under the names that the policy lists. A guess that fits no listed tool is dropped. */
export async function asListed(
  { client, subject }: HookOptions,
  call: McpCall,
  event: HookEvent,
): Promise<McpCall | undefined> {
  const { server, name, spells } = call;
  if (!spells) return call;
  const { similar = [] } = await client.listPaths({ subject, action: { name: `${server} ${name}` } });
  const [listed, other] = similar.filter((tool) => spells(tool.server, tool.name));
  if (listed && other)
    throw new UnclearCall(
      `${event.tool} may be ${listed.name} of ${listed.server} or ${other.name} of ${other.server}; one must be renamed`,
    );
  if (listed) return { server: listed.server, name: listed.name };
  return call.isGuess ? undefined : call;
}

export function isGuarded(call: McpCall | undefined, guarded: string[] = []): boolean {
  if (!call || call.isGuess) return false;
  const { server, name, spells } = call;
  if (!spells) return guarded.includes(server);
  // `mcp__a__b__c` may belong to the server `a__b`, so it is not passed over for `a`.
  return !/^_|__/.test(name) && guarded.some((one) => spells(one, name));
}
