// The file of `proxy --config`.
import { z } from "zod";
import { readConfigFile } from "../../common/config-file.js";
import { waitSchema as wait } from "../../common/duration.js";
import { isSecureUrl } from "../../common/provider.js";

/** `${NAME}` is that variable's value, so that the file need hold no secret. `$${NAME}` is left as `${NAME}`. */
const text = z
  .union([z.string(), z.number(), z.boolean()], {
    error: ({ input }) => (input === undefined ? "required" : "expected a text"),
  })
  .transform((given, context) =>
    String(given).replace(/\$(\$?)\{(\w+)\}/g, (whole, escape: string, name: string) => {
      if (escape) return whole.slice(1);
      // A secret that comes from a file often ends in a newline.
      const value = process.env[name]?.trim();
      if (!value) context.addIssue(`the variable ${name} is not set`);
      return value ?? "";
    }),
  );

const url = text.pipe(z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" }));
const command = z.array(text, "expected a list: the program, then each argument").min(1);
const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "expected a header's name")
  .toLowerCase();
const headerValue = text.pipe(z.string().regex(/^[\t -~]*$/, "expected one line of ASCII"));
const variableName = z.string().regex(/^[a-z_]\w*$/i, "expected a variable's name");

const exchange = z
  .strictObject({
    token_url: url.refine(isSecureUrl, "expected https, since users' tokens are sent there"),
    client_id: text,
    client_secret: text.optional(),
    client_auth: z.enum(["basic", "post"]).default("basic"),
    audience: text.optional(),
    resource: text.optional(),
    scope: text.optional(),
    subject_token_type: text.optional(),
    on_behalf_of: z.boolean().optional(),
  })
  .refine((it) => !it.on_behalf_of || it.scope, "on_behalf_of needs scope, such as api://APP_ID/.default");

const credential = z
  .strictObject({
    exchange: exchange.optional(),
    command: command.optional(),
    header: headerName.optional(),
    prefix: headerValue.optional(),
    variable: variableName.optional(),
    lifetime: wait.prefault("5m"),
  })
  .refine((it) => !it.exchange !== !it.command, "give either exchange or command");

/** These may stand at the top of the file, for every server, or in one server. */
const shared = {
  issuers: z.array(url).optional(),
  audience: text.optional(),
  scopes: z.array(text).optional(),
  approval_wait: wait.optional(),
  max_sessions: z.int().min(1).optional(),
};

const server = z
  .strictObject({
    url: url.optional(),
    headers: z.record(headerName, headerValue).optional(),
    command: command.optional(),
    env: z.record(variableName, text).optional(),
    credential: credential.optional(),
    resolve_links: z
      .union([z.boolean(), z.array(z.string())], "expected true, false or a list of arguments")
      .optional(),
    allow_roots: z.boolean().optional(),
    ...shared,
  })
  .refine((it) => !it.url !== !it.command, "give either url or command")
  .refine(
    (it) => it.url || !(it.headers ?? it.credential?.header ?? it.credential?.prefix),
    "a header needs url",
  )
  .refine((it) => it.command || !(it.env ?? it.credential?.variable), "a variable needs command")
  .refine(
    (it) => !(it.command && it.credential) || it.credential.variable,
    "name the variable that takes the credential, in credential.variable",
  );

const config = z.strictObject({
  listen: text.default("127.0.0.1:8760"),
  public_url: url
    .refine((it) => !/[?#@]/.test(it), "expected an address with no user, query or fragment")
    .optional(),
  drain: wait.optional(),
  ...shared,
  servers: z
    .record(z.string(), server)
    .refine((servers) => Object.keys(servers).length > 0, "list at least one server")
    .refine(
      (servers) => Object.keys(servers).every((name) => /^\w[\w.-]*$/.test(name)),
      "a name is part of a URL, so it may hold only letters, digits, '.', '_' and '-'",
    ),
});

export type ExchangeSettings = z.infer<typeof exchange>;
export type Config = z.infer<typeof config>;
export type ServerConfig = z.infer<typeof server>;

export const readConfig = (path: string): Promise<Config> => readConfigFile(path, config);
