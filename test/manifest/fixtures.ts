import { readSettings } from "../../server/manifest/settings.js";

export const read = (settings) => readSettings(JSON.stringify({ octroi: settings }));

/** Settings of one server `s` with one tool `t` of the capability `c`. */
export function oneTool(tool, { server, ...rest } = {}) {
  const tools = { t: { capability: "c", kind: "read", ...tool } };
  return { servers: { s: { owner: "team", tools, ...server } }, ...rest };
}

export function callOf(args, { action, ...rest } = {}) {
  return {
    subject: { id: "u-1", tenant: "acme" },
    action: { name: "t", method: "tools/call", arguments: args, ...action },
    environment: { server: "s" },
    ...rest,
  };
}

/** A function from arguments to what `admit` makes of them: the tool's arguments, or the refusal's message. */
export async function admitting(schema, tool = {}) {
  const { manifest } = await read(oneTool({ schema, ...tool }));
  return (args) => {
    const outcome = manifest.admit(callOf(args));
    return outcome.admitted ? outcome.arguments : outcome.reason.message;
  };
}
