// From revision 2026-07-28 on, HTTP headers repeat parts of a request's body.
import { type JsonObject, rpc } from "../typescript/src/guard/index.js";

const NAME_FIELDS = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

const ENCODED = /^=\?base64\?(.*)\?=$/s;

function standardValues({ method, params = {} }: rpc.Request): [string, unknown][] {
  const field = NAME_FIELDS.get(method);
  return [
    ["mcp-protocol-version", rpc.objectAt(params, "_meta")[rpc.PROTOCOL_VERSION]],
    ["mcp-method", method],
    ["mcp-name", field && params[field]],
  ];
}

function* argumentValues(schema: JsonObject, args: JsonObject): Generator<[string, unknown]> {
  const properties = rpc.objectAt(schema, "properties");
  for (const name of Object.keys(properties).filter((name) => Object.hasOwn(args, name))) {
    const header = rpc.objectAt(properties, name)["x-mcp-header"];
    if (typeof header === "string") yield [`mcp-param-${header}`, args[name]];
    yield* argumentValues(rpc.objectAt(properties, name), rpc.objectAt(args, name));
  }
}

/** Made from the decided request, never copied from the client's. */
export function mirroredHeaders(request: rpc.Request, inputSchema: JsonObject = {}): Record<string, string> {
  const values = [
    ...standardValues(request),
    ...argumentValues(inputSchema, rpc.objectAt(request.params, "arguments")),
  ];
  const plain = values.filter(([, value]) => ["string", "number", "boolean"].includes(typeof value));
  return Object.fromEntries(plain.map(([header, value]) => [header, encode(String(value))]));
}

/** The first header that is missing or disagrees with the body. */
export function mismatchedHeader(
  request: rpc.Request,
  headers: NodeJS.Dict<string | string[]>,
): string | undefined {
  return standardValues(request).find(
    ([header, value]) => typeof value === "string" && value !== decode(headers[header]?.toString()),
  )?.[0];
}

function encode(value: string): string {
  const isSafe = /^[ -~]+$/.test(value) && value === value.trim() && !ENCODED.test(value);
  return isSafe ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

function decode(value: string | undefined): string | undefined {
  const [, base64] = ENCODED.exec(value ?? "") ?? [];
  return base64 === undefined ? value : Buffer.from(base64, "base64").toString();
}
