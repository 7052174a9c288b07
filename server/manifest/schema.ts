// The shape of data.yaml. The descriptions are what an editor shows.
import { z } from "zod";
import { KINDS, SENSITIVITIES } from "../call.js";
import type { JsonObject } from "../json/value.js";
import type { TargetSettings } from "../targets/derive.js";
import { exceptions, folder } from "../targets/file/file.js";
import { addedKeys, TARGET_TYPES } from "../targets/registry.js";
import { checkedText } from "../targets/target.js";
import { normalizeUri } from "../targets/uri.js";
import { durationSchema } from "../../clients/common/duration.js";
import * as spellings from "./spellings.js";

const name = z.string().min(1, "must not be empty");
const some = <T extends z.ZodType>(item: T) => z.array(item).min(1, "must list at least one");
// Pasted from a document, a role can look right and be another, and its deny rule would never fire.
const names = some(
  name.refine(
    (text) => !/^[\s“”‘’]|[\s“”‘’]$|[\u00ad\u200b\u2060\ufeff]/.test(text),
    "has a curly quote, an invisible character or a space at one end; type it again",
  ),
);
const description = z.string().optional().describe("A note for reviewers.");
const sensitivity = z.enum(SENSITIVITIES);
const pointer = z
  .string()
  .regex(/^\/(?:[^~]|~[01])*$/, "expected a JSON Pointer such as /path")
  .refine(
    (text) => text.split("/").filter((key) => key === "*").length <= 3,
    "has more than three * segments",
  );
const pin = z
  .string()
  .regex(/^sha256:[\da-f]{64}$/, "expected sha256: and 64 hex digits, from `manifest draft`");

const targetKeys = {
  from: pointer.describe(
    "The argument: a string or a list of strings. The segment * is every element of a list.",
  ),
  optional: z.boolean().default(false).describe("Whether a call may leave it out."),
  default: z
    .union([z.string(), some(z.string())], "expected text or a list of texts")
    .optional()
    .describe("The value to judge, and to give the tool, when a call leaves it out."),
  recursive: z.boolean().default(true).describe("Whether a folder answers for what is classified inside it."),
};
const [firstTarget, ...otherTargets] = [...TARGET_TYPES].map(([type, { options }]) =>
  z.strictObject({ type: z.literal(type), ...targetKeys, ...options }),
);
const target = z.discriminatedUnion("type", [firstTarget!, ...otherTargets], {
  error: `expected a target whose type is one of ${[...TARGET_TYPES.keys()].join(", ")}`,
}) as z.ZodType<TargetSettings>;

const entry = z.strictObject({
  description,
  capability: name.describe("The business capability that grants name."),
  kind: z.enum(KINDS),
  owner: name.optional().describe("In place of the server's owner."),
  schema: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("JSON Schema. Without it, no argument is taken."),
  targets: z.array(target).default([]).describe("The arguments that name what the call acts on."),
  result: z
    .strictObject({
      max_bytes: z.int().min(256).optional().describe("The cap on the whole result."),
      fields: z.record(name, sensitivity).optional().describe("Masked above the grant's max_sensitivity."),
    })
    .optional(),
  pin: z.union([pin, some(pin)], "expected a digest or a list of digests").optional(),
  secret_arguments: z.array(name).default([]).describe("Names or pointers. Recorded as a keyed digest only."),
  screen_arguments: z
    .boolean()
    .optional()
    .describe(
      "Deny a call whose arguments hold a secret. By default, one that reaches a URL or a recipient.",
    ),
  allow_masks: z.boolean().default(false).describe("Let a call write a mask or a cut mark to a file."),
  dedupe: durationSchema.optional().describe("An identical call within this window is a repeat."),
  labels: z.array(name).default([]).describe("What an allowed call leaves on its subject."),
});

const scalars = some(z.union([z.string(), z.number(), z.boolean()], "expected text, a number or a boolean"));
const glob = checkedText(spellings.globFault);
const globs = z.union([glob, some(glob)], "expected a glob or a list of globs");

const condition = z
  .strictObject({
    in: scalars.optional(),
    not_in: scalars.optional(),
    glob: globs.optional(),
    not_glob: globs.optional(),
    regex: checkedText(spellings.regexFault)
      .optional()
      .describe("RE2 syntax. It must match the whole value."),
    min: z.number().optional(),
    max: z.number().optional(),
    ignore_case: z.boolean().optional(),
    optional: z
      .boolean()
      .optional()
      .describe("A missing value passes a grant, and does not fire a deny rule."),
  })
  .refine(
    (tests) => Object.keys(tests).some((key) => key !== "ignore_case" && key !== "optional"),
    "needs in, not_in, glob, not_glob, regex, min or max",
  )
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "min is above max");

const when = z.record(pointer, condition).optional().describe("Conditions on arguments, by JSON Pointer.");

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
  .flatMap((day) => [day.slice(0, 3), day])
  .flatMap((day) => [day.toLowerCase(), day]);
const TIME_OF_DAY = "expected a time of day such as 07:00";
const minutesOf = (time: string) => Number(time.slice(0, -3)) * 60 + Number(time.slice(-2));

const hours = z
  .strictObject({
    zone: checkedText(spellings.zoneFault).describe("An IANA time zone."),
    days: some(z.enum(DAYS, "expected mon, tue, wed, thu, fri, sat or sun")).optional(),
    from: z
      .string(TIME_OF_DAY)
      .regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, TIME_OF_DAY)
      .default("00:00"),
    to: z
      .string(TIME_OF_DAY)
      .regex(/^(?:(?:[01]?\d|2[0-3]):[0-5]\d|24:00)$/, TIME_OF_DAY)
      .default("24:00"),
  })
  .refine(
    ({ from, to }) => minutesOf(from) !== minutesOf(to),
    "from equals to; for whole days, leave both out",
  );

const budget = z
  .strictObject({
    calls: z.int().min(1).optional(),
    sum: pointer.optional(),
    max: z.number().positive().optional(),
    per: durationSchema,
  })
  .refine(
    ({ calls, sum, max }) => (calls ? !sum && !max : sum && max),
    "expected {calls, per} or {sum, max, per}",
  );

const approval = z.strictObject({ roles: names, expires: durationSchema.optional() });
const lasts = durationSchema
  .optional()
  .describe(
    "The approver may open the whole grant to the subject for up to this long, in place of one call.",
  );

const MOMENT = "expected a time with its zone, such as 2030-01-16T17:00:00Z, or a date";
// OPA needs the seconds, and its clock ends in 2262.
const dateOrTime = z.union([z.iso.date(), z.iso.datetime({ offset: true }).regex(/T\d+:\d+:/)]);
const moment = z
  .string(MOMENT)
  .refine((text) => dateOrTime.safeParse(text).success, { error: MOMENT, abort: true })
  .refine((text) => text >= "1970" && text < "2262", "expected a year from 1970 to 2261");

const grant = z.strictObject({
  id: name,
  description,
  roles: names,
  subjects: names.optional().describe("Narrows the grant to these ids."),
  capabilities: names,
  expires: moment.optional().describe("From this time on, the grant covers nothing. A date means 00:00 UTC."),
  when,
  ...addedKeys("grant"),
  max_sensitivity: sensitivity.optional().describe("The default is internal."),
  hours: hours.optional().describe("From inclusive, to exclusive; may cross midnight."),
  approval: approval.extend({ lasts }).optional().describe("A person with one of these roles must agree."),
  confirm: z.boolean().optional().describe("The person at the keyboard must agree."),
  sandbox: z
    .enum(["required", "exempt"])
    .optional()
    .describe("Whether its commands must run in a sandbox as strict as this grant, or are let out of it."),
  budget: budget.optional().describe("A limit for each subject."),
  unless_labels: names.optional().describe("Closed to a subject who carries all of these."),
});

const deny = z.strictObject({
  id: name,
  description,
  roles: names.optional(),
  subjects: names.optional(),
  servers: names.optional(),
  capabilities: names.optional(),
  kinds: some(z.enum(KINDS)).optional(),
  when,
  ...addedKeys("deny"),
  except_roles: z.array(name).optional(),
  approval: approval
    .optional()
    .describe("Holds the call for a person with one of these roles, instead of denying it."),
});

const CLASSIFIED = Object.keys(addedKeys("classification"));
const classification = z
  .strictObject({
    description,
    ...addedKeys("classification"),
    except: exceptions.optional().describe("Patterns that this rule's paths leave out."),
    sensitivity,
  })
  .refine((rule) => !rule.except || rule.paths, { path: ["except"], error: "needs paths to leave out of" })
  .refine((rule) => CLASSIFIED.some((key) => key in rule), `needs ${CLASSIFIED.join(" or ")}`);

// Under a server, they apply to that server alone.
const rules = {
  grants: z.array(grant).nullish().describe("A call needs one that covers it."),
  denies: z.array(deny).nullish().describe("One that fires beats every grant."),
  classification: z.array(classification).nullish().describe("The highest match wins."),
};

const server = z.strictObject({
  description,
  owner: name.optional().describe("The team that answers for its tools."),
  root: folder.optional().describe("What relative paths resolve against."),
  default_schema: name.default("public").describe("What bare table names resolve against."),
  mode: z.enum(["enforce", "observe"]).default("enforce"),
  enforce_for: z
    .array(name)
    .default([])
    .describe("In observe mode, the roles that are enforced all the same."),
  tools: z.record(name, entry).nullish(),
  resources: z
    .record(
      checkedText((prefix) => void normalizeUri(prefix)),
      entry,
    )
    .nullish()
    .describe("By URI prefix."),
  prompts: z.record(name, entry).nullish(),
  ...rules,
});

const screen = z.strictObject({
  patterns: z.array(z.strictObject({ name, pattern: checkedText(spellings.secretPatternFault) })).default([]),
  canaries: z.array(name).default([]).describe("Planted values that no result should hold."),
});

const reason = z.string().trim().min(1, "must say why");
const acceptance = z.strictObject({ code: z.string(), at: z.string(), reason });

// A key with nothing after it is null in YAML. For `servers` that is an error: it would switch the manifest off.
export const settingsSchema = z.strictObject({
  servers: z.record(name, server).optional().describe("The allow-list."),
  ...rules,
  ...addedKeys("settings"),
  label_window: durationSchema.prefault("1h").describe("How long a label stays on its subject."),
  screen: screen.prefault({}).describe("More secrets to mask in results."),
  accept: z
    .array(acceptance)
    .nullish()
    .describe("Findings that are right as they are, each with its reason."),
});

export type Acceptance = z.output<typeof acceptance>;
export type Settings = z.output<typeof settingsSchema>;
export type ServerSettings = z.output<typeof server>;
export type EntrySettings = z.output<typeof entry>;

/** For editors. It knows the shape of the file, not what refers to what. */
export function settingsJsonSchema(): JsonObject {
  const generated: object = z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7", reused: "ref" });
  return { title: "Octroi settings (octroi/data.yaml)", ...generated };
}
