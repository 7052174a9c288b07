// The service's configuration. A flag beats the environment, which beats the file.
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { readConfigFile } from "../../../clients/common/config-file.js";
import { durationSchema, waitSchema as wait } from "../../../clients/common/duration.js";
import { isSecureUrl } from "../../../clients/common/provider.js";
import { issuerSchema } from "../../access/issuers.js";
import { signInSchema } from "../../access/sign-in/configuration.js";
import { secretsInList } from "../../audit/key.js";
import type { TrustedKey } from "../../bundle/bundle.js";
import type { LoadOptions } from "../../control/revision.js";
import { DEFAULT_LIMITS } from "../../engine/policy.js";
import { isJsonObject } from "../../json/value.js";

const MIB = 1024 * 1024;

const address = z.coerce.string().transform((text, context) => {
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port !== undefined && Number(port) < 65536)
    return { host: bracketed ?? (host || "0.0.0.0"), port: Number(port) };
  context.addIssue(`expected HOST:PORT, such as 127.0.0.1:8750, not ${JSON.stringify(text)}`);
  return z.NEVER;
});

const bytes = (fallback: number): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(1024)
    .max(256 * MIB)
    .default(fallback);
// A secret in a YAML block ends in a newline, and a template that was not filled in leaves an empty one.
const secret = z.string().trim().min(1, "is empty: give a secret, or leave the key out");
const NOT_WHSEC =
  "expected whsec_BASE64. To keep the receivers of a plain secret working, put it in OCTROI_WEBHOOK_SECRET and use what " +
  `this prints: node -p '"whsec_" + Buffer.from(process.env.OCTROI_WEBHOOK_SECRET.trim()).toString("base64")'`;
const webhookSecret = secret
  .transform((text) => /^whsec_(.+)$/.exec(text)?.[1])
  .pipe(z.base64(NOT_WHSEC))
  .transform((text) => Buffer.from(text, "base64"));
const databaseUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, "expected postgres://USER:PASSWORD@HOST:PORT/DATABASE")
  .optional();

/** A section whose lines are all commented out is null in YAML. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape));
}

const limitsSchema = section({
  request_bytes: bytes(MIB),
  request_depth: z.int().min(4).max(256).default(64),
  batch_bytes: bytes(8 * MIB),
  result_bytes: bytes(16 * MIB),
  bundle_bytes: bytes(64 * MIB),
  evaluation: wait.prefault(`${DEFAULT_LIMITS.deadlineMs}ms`),
  evaluation_memory_mb: z.int().min(8).max(1024).default(DEFAULT_LIMITS.memoryMb),
  decisions_in_flight: z.int().min(2).default(16_384),
  allow: wait.prefault("30s"),
  idempotency_key: durationSchema.prefault("1d"),
  receive: wait.prefault("30s"),
  database: wait.prefault("5s"),
  stale: wait.pipe(z.number().min(1000, "expected at least 1s")).prefault("10s"),
  // Longer than load balancers keep theirs, so that they never send a request on one that is closing.
  http_idle: wait.prefault("620s"),
  grpc_connection_age: wait.prefault("5m"),
  drain: wait.prefault("10s"),
});

/** How bundles are loaded under these limits, or under the default ones. */
export function loadOptions(trusted: readonly TrustedKey[], limits = limitsSchema.parse({})): LoadOptions {
  const engine = { deadlineMs: limits.evaluation, memoryMb: limits.evaluation_memory_mb };
  return { trusted, maxBundleBytes: limits.bundle_bytes, engine };
}

/** `folder` is the configuration file's: the paths in it are relative to it. */
function configurationSchema(folder: string) {
  const path = z
    .string()
    .min(1)
    .transform((text) => resolve(folder, text));
  return z
    .strictObject({
      http: address.prefault("127.0.0.1:8750"),
      grpc: address.prefault("127.0.0.1:8751"),
      probes: address.optional(),
      trust: z
        .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(path))
        .default([]),
      data_dir: path.default(resolve(".octroi")),
      bundle: path.optional(),
      public_url: z
        .url({ protocol: /^https?$/ })
        .refine(
          (url) => URL.parse(url)?.href === `${URL.parse(url)?.origin}/`,
          "expected an address with no path",
        )
        .transform((url) => new URL(url).origin)
        .optional(),
      sign_in: signInSchema.nullish(),
      log_level: z.enum(["debug", "info", "warn", "error"]).default("info"),
      database_url: databaseUrl,
      database_owner_url: databaseUrl,
      admin_token: secret.optional(),
      audit_key: secret.optional(),
      former_audit_keys: z.array(secret).default([]),
      lost_audit_keys: z
        .array(z.string().regex(/^[0-9a-f]{8}$/, "expected a key's id: 8 hex digits"))
        .default([]),
      retention: section({ records: durationSchema.optional(), payloads: durationSchema.optional() }),
      tls: section({ cert: path.optional(), key: path.optional(), client_ca: path.optional() }).refine(
        ({ cert, key, client_ca }) => (cert && key) || !(cert ?? key ?? client_ca),
        "TLS needs both a certificate and its key",
      ),
      limits: limitsSchema,
      identity: section({
        require_token: z.boolean().default(false),
        issuers: z
          .array(
            issuerSchema.transform((it) => ({
              ...it,
              jwks_file: it.jwks_file && resolve(folder, it.jwks_file),
            })),
          )
          .default([]),
      }).refine(
        ({ require_token, issuers }) => !require_token || issuers.length > 0,
        "require_token needs an issuer",
      ),
      webhook: section({
        url: z
          .url({ protocol: /^https?$/ })
          .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), "can't hold a user or a password")
          .optional(),
        secret: webhookSecret.optional(),
        format: z.enum(["json", "slack"]).default("json"),
        signature: z
          .literal("standard", "leave it out: every signature is that of Standard Webhooks")
          .optional(),
      }).refine(
        ({ url, secret, format }) => !url || secret || format === "slack",
        "a webhook needs a secret to sign with: set OCTROI_WEBHOOK_SECRET",
      ),
    })
    .refine(
      ({ sign_in, public_url = "" }) => !sign_in || isSecureUrl(public_url),
      "sign_in needs public_url: the https address at which people reach the service",
    );
}

export type Configuration = z.infer<ReturnType<typeof configurationSchema>>;

type PathFlag = "dataDir" | "bundle" | "config" | "tlsCert" | "tlsKey" | "tlsClientCa";

export interface ServeFlags extends Partial<
  Record<"http" | "grpc" | "probes" | "logLevel" | PathFlag, string>
> {
  trust?: string[];
  dev?: boolean;
}

/** Each flag holds its environment variable's value when it was not given. */
export function readConfiguration(flags: ServeFlags, env: NodeJS.ProcessEnv): Promise<Configuration> {
  const here = (path: string | undefined): string | undefined => path && resolve(path);
  const given = {
    http: flags.http,
    grpc: flags.grpc,
    probes: flags.probes,
    trust: flags.trust?.map(here),
    data_dir: here(flags.dataDir),
    bundle: here(flags.bundle),
    log_level: flags.logLevel,
    public_url: env.OCTROI_PUBLIC_URL,
    sign_in: env.OCTROI_CLIENT_SECRET && { client_secret: env.OCTROI_CLIENT_SECRET },
    database_url: env.DATABASE_URL,
    database_owner_url: env.DATABASE_OWNER_URL,
    // A secret that comes from a file often ends in a newline.
    admin_token: env.OCTROI_ADMIN_TOKEN?.trim(),
    audit_key: env.OCTROI_AUDIT_KEY?.trim(),
    former_audit_keys: secretsInList(env.OCTROI_FORMER_AUDIT_KEYS),
    lost_audit_keys: secretsInList(env.OCTROI_LOST_AUDIT_KEYS),
    tls: { cert: here(flags.tlsCert), key: here(flags.tlsKey), client_ca: here(flags.tlsClientCa) },
    webhook: { url: env.OCTROI_WEBHOOK_URL, secret: env.OCTROI_WEBHOOK_SECRET?.trim() },
  };
  const schema = configurationSchema(dirname(flags.config ?? "."));
  return readConfigFile(flags.config, schema, (file) => overlay(file, given));
}

function overlay(base: unknown, given: object): unknown {
  if (!isJsonObject(base)) return base;
  const set = Object.entries(given).filter(([, value]) => value !== undefined && value !== "");
  const merged = set.map(([name, value]) => [
    name,
    isJsonObject(value) ? overlay(base[name] ?? {}, value) : (value as unknown),
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}
