// Tells the parts of a message that MCP defines from the data that a tool put into it.
import { members } from "../json/text.js";

/**
 * - `opaque`: the client hands it back, so only canaries are masked. Never cut.
 * - `fixed`: part of the protocol, so only secrets are masked. Never cut.
 * - `base64`: bytes. Never cut.
 * - `payload`: data, under a name that is the protocol's and so is no classified field.
 * - `nested`: more of the envelope, or a list of such.
 */
export type Role = "opaque" | "fixed" | "base64" | "payload" | "nested";

export type FormName = "tool" | "resource" | "prompt" | "error";

interface Form {
  name?: FormName;
  /** How the values of the members that the protocol requires begin. */
  marks: Record<string, RegExp>;
  roles: Record<string, Role>;
}

export interface Envelope {
  name?: FormName;
  required: string[];
  roles: Map<string, Role>;
}

const [STRING, NUMBER, OBJECT, LIST, ANY] = [/^"/, /^[-\d]/, /^\{/, /^\[/, /^/];
const TASK_STATUS = /^"(?:working|input_required|completed|failed|cancelled)"$/;

function all(role: Role, keys: string): Record<string, Role> {
  return Object.fromEntries(keys.split(" ").map((key) => [key, role]));
}

const BLOCK = all("fixed", "type annotations mimeType");
const CONTENTS = all("fixed", "uri mimeType");
const OUTCOME: Form["roles"] = { content: "nested", structuredContent: "payload", isError: "fixed" };

const FORMS: Form[] = [
  { marks: { type: /^"text"$/, text: STRING }, roles: { ...BLOCK, text: "payload" } },
  {
    marks: { type: /^"(?:image|audio)"$/, data: STRING, mimeType: STRING },
    roles: { ...BLOCK, data: "base64" },
  },
  { marks: { type: /^"resource"$/, resource: OBJECT }, roles: { ...BLOCK, resource: "nested" } },
  {
    marks: { type: /^"resource_link"$/, uri: STRING, name: STRING },
    roles: { ...BLOCK, ...all("fixed", "uri size icons"), ...all("payload", "name title description") },
  },
  {
    marks: { type: /^"tool_use"$/, input: OBJECT },
    roles: { ...all("fixed", "type id name"), input: "payload" },
  },
  {
    marks: { type: /^"tool_result"$/, toolUseId: STRING },
    roles: { ...BLOCK, ...OUTCOME, toolUseId: "opaque" },
  },
  { marks: { uri: STRING, text: STRING }, roles: { ...CONTENTS, text: "payload" } },
  { marks: { uri: STRING, blob: STRING }, roles: { ...CONTENTS, blob: "base64" } },
  {
    marks: { role: /^"(?:user|assistant)"$/, content: /^[[{]/ },
    roles: { role: "fixed", content: "nested" },
  },
  { name: "tool", marks: { content: LIST }, roles: OUTCOME },
  { name: "tool", marks: { structuredContent: ANY }, roles: OUTCOME },
  { name: "resource", marks: { contents: LIST }, roles: { contents: "nested" } },
  {
    name: "prompt",
    marks: { messages: LIST },
    roles: {
      messages: "nested",
      ...all("payload", "description systemPrompt"),
      ...all("fixed", "maxTokens temperature includeContext modelPreferences stopSequences tools toolChoice"),
    },
  },
  {
    name: "error",
    marks: { code: NUMBER, message: STRING },
    roles: { code: "fixed", ...all("payload", "message data") },
  },
  {
    marks: { progressToken: ANY, progress: NUMBER },
    roles: { ...all("fixed", "progress total"), message: "payload" },
  },
  { marks: { level: STRING, data: ANY }, roles: { ...all("fixed", "level logger"), data: "payload" } },
  {
    marks: { taskId: STRING, status: TASK_STATUS },
    roles: { ...all("fixed", "status createdAt lastUpdatedAt ttl pollInterval"), statusMessage: "payload" },
  },
  {
    marks: { message: STRING, requestedSchema: OBJECT },
    roles: { ...all("fixed", "mode requestedSchema"), message: "payload" },
  },
  { marks: { mode: /^"url"$/, url: STRING }, roles: { ...all("fixed", "mode url"), message: "payload" } },
  { marks: { method: /^"\w+\// }, roles: { ...all("fixed", "method jsonrpc"), id: "opaque" } },
];

/** What any object of the envelope may hold. */
const COMMON = Object.entries({
  ...all("opaque", "nextCursor progressToken taskId requestState elicitationId"),
  ...all("fixed", "resultType ttlMs cacheScope"),
  ...all("nested", "_meta task tasks inputRequests params result error io.modelcontextprotocol/related-task"),
});

const KNOWN_KEYS = new Set([
  ...COMMON.map(([key]) => key),
  ...FORMS.flatMap(({ marks }) => Object.keys(marks)),
]);

/** The roles of the members of a compact object, or undefined if it is plain data. */
export function envelopeOf(json: string, parentKey: string): Envelope | undefined {
  if (!json.startsWith("{")) return undefined;
  // Its keys are the server's own, and each holds a request.
  if (parentKey === "inputRequests") {
    return { required: [], roles: new Map(Array.from(members(json), ([key]) => [key, "nested"])) };
  }
  const known = new Map<string, string>();
  for (const [key, value] of members(json)) if (KNOWN_KEYS.has(key)) known.set(key, value);
  if (known.size === 0) return undefined;

  const form = FORMS.find(({ marks }) => {
    for (const key in marks) if (!known.has(key) || !marks[key]!.test(known.get(key)!)) return false;
    return true;
  });
  const roles = new Map([...COMMON.filter(([key]) => known.has(key)), ...Object.entries(form?.roles ?? {})]);
  return roles.size > 0 ? { name: form?.name, required: Object.keys(form?.marks ?? {}), roles } : undefined;
}
