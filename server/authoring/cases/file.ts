// A `*.cases.yaml` file: calls, each with the answer that its author expects.
import { z } from "zod";
import type { Call } from "../../call.js";
import { decideSchema } from "../../decision/requests.js";
import { messageOf, OctroiError } from "../../errors.js";
import { checkValues } from "../../json/parse.js";
import { isJsonObject } from "../../json/value.js";
import { plainMessage, problemsOf } from "../../manifest/examine.js";
import { describeProblem, listProblems, type DocumentPlace, type Problem } from "../../manifest/problem.js";
import { parseYaml } from "../yaml/yaml.js";

export interface Case {
  file: string;
  line: number;
  name?: string;
  /** `allow`, `deny`, `confirm`, `approval` or a reason code. */
  expect: string;
  /** The grant that must decide the call. */
  grant?: string;
  /** Whether to decide as if the server enforced, even if it only observes. */
  enforce: boolean;
  /** Whether the call runs in the sandbox that its subject's grants require. */
  sandbox?: boolean;
  call: Call;
  facts: { now: number; verified: boolean; labels?: string[] };
}

/** The key that names a case's action, for each MCP method. */
export const ACTION_KEYS = { tool: "tools/call", prompt: "prompts/get", uri: "resources/read" } as const;

/** A Wednesday noon. It is fixed, so that a build does not pass by day and fail by night. */
const DEFAULT_TIME = "2030-01-16T12:00:00Z";
const MAX_DEPTH = 64;

const text = z.string().min(1, "must not be empty");
const map = z.custom<object>(isJsonObject, "expected a map");

/** `subject`, `resource` and `environment` are checked later, as the service checks a request. */
const fieldsSchema = z
  .strictObject({
    name: text,
    expect: text,
    grant: text,
    enforce: z.boolean(),
    sandbox: z.boolean(),
    can_confirm: z.boolean(),
    server: text,
    tool: text,
    prompt: text,
    uri: text,
    arguments: map,
    pin: text,
    subject: map,
    resource: map,
    environment: map,
    verified: z.boolean(),
    labels: z.array(text),
    time: z.iso.datetime({
      offset: true,
      error: "expected a time with its zone, such as 2030-01-16T09:30:00Z",
    }),
  })
  .partial();

const fileSchema = z.strictObject({
  defaults: fieldsSchema.nullish(),
  cases: z.array(fieldsSchema).min(1, "must list at least one"),
});

export type CaseFields = z.infer<typeof fieldsSchema>;

/** Throws `invalid_cases`, naming the line of each fault. */
export function parseCasesFile(file: string, saved: string): Case[] {
  const invalid = (descriptions: string[]) =>
    new OctroiError("invalid_cases", listProblems(`The cases in ${file} are invalid:`, descriptions));
  const { value, lineOf } = parseYaml(saved, { invalid });
  const refuse = (problems: Problem[]) =>
    invalid([...new Set(problems.map((it) => `line ${lineOf(it.place)}: ${describeProblem(it)}`))]);

  const parsed = fileSchema.safeParse(value ?? {}, { error: plainMessage });
  if (!parsed.success) throw refuse(parsed.error.issues.flatMap(problemsOf));
  const defaults = parsed.data.defaults ?? {};
  const problems: Problem[] = [];
  const cases = parsed.data.cases.flatMap((own, index) => {
    const read = readCase(withDefaults(own, defaults));
    if (!Array.isArray(read)) return [{ file, line: lineOf(["cases", index]), ...read }];
    const isDefault = ([key]: DocumentPlace) => key !== undefined && !(key in own) && key in defaults;
    for (const { place, message } of read)
      problems.push({ place: [...(isDefault(place) ? ["defaults"] : ["cases", index]), ...place], message });
    return [];
  });
  if (problems.length > 0) throw refuse(problems);
  return cases;
}

/** A case's own key replaces the default whole, and its own action replaces the default one of any method. */
function withDefaults(own: CaseFields, defaults: CaseFields): CaseFields {
  const { tool, prompt, uri, ...others } = defaults;
  return { ...((own.tool ?? own.prompt ?? own.uri) ? others : defaults), ...own };
}

function readCase(fields: CaseFields): Omit<Case, "file" | "line"> | Problem[] {
  const { name, expect, grant, enforce = false, sandbox, subject, resource, server, pin, labels } = fields;
  if (expect === undefined) return [{ place: ["expect"], message: "is required" }];
  if (subject === undefined) return [{ place: ["subject"], message: "is required, here or under defaults" }];
  const [key, ...more] = (["tool", "prompt", "uri"] as const).filter((it) => it in fields);
  if (!key || more.length > 0) return [{ place: [], message: "needs exactly one of tool, prompt and uri" }];

  const action = { name: fields[key], method: ACTION_KEYS[key], arguments: fields.arguments, pin };
  const environment = {
    ...fields.environment,
    ...(server && { server }),
    ...(fields.can_confirm !== undefined && { canConfirm: fields.can_confirm }),
  };
  const request = { subject, action, resource, environment };
  try {
    checkValues(request, MAX_DEPTH);
  } catch (error) {
    return [{ place: [], message: messageOf(error) }];
  }
  const parsed = decideSchema.safeParse(request, { error: plainMessage });
  if (!parsed.success) return parsed.error.issues.flatMap(problemsOf);
  const now = Date.parse(fields.time ?? DEFAULT_TIME);
  const facts = { now, verified: fields.verified ?? false, labels: labels && [...new Set(labels)].sort() };
  return { name, expect, grant, enforce, sandbox, call: parsed.data as Call, facts };
}
