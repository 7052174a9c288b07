import { decides, spellings } from "./case.js";

const send = (args) => ({ server: "mail", name: "send", args, roles: ["writer"] });
const mail = (more) => send({ to: "a@example.com", copies: 1, ...more });
const incident = (args, tenant) => ({ server: "ops", name: "get_incident_context", args, tenant });

export const ruleCases = [
  ...spellings(
    {
      granted: ["jo.b@example.com", "JO@EXAMPLE.COM", ["a@example.com", "b@example.com"], "é@example.com"],
      no_grant: ["a@example.net", "a@example.com\n", ["a@example.com", "b@example.net"], "a@example-com"],
      denied: [
        "Board@example.com",
        ["a@example.com", "board@example.com"],
        [],
        null,
        7,
        [["a@example.com"]],
        {},
      ],
    },
    (to) => mail({ to }),
  ),
  ...spellings({ granted: [0, 99, 99.5, -1], denied: [100, 1e15, "1", null, true, [1, 100]] }, (copies) =>
    mail({ copies }),
  ),
  decides("denied", "a deny rule fires on a missing field", send({ to: "a@example.com" })),
  ...spellings(
    {
      granted: ["5.0 foo/90", "foo", "a\nfoo\nb", "\0foo", "v1.é", "(a+)"],
      no_grant: ["fo", "FOO", "v1x2", "v1.2\0", "v1.22", "aa"],
    },
    (text) => ({ server: "mail", name: "search", args: { text }, roles: ["writer"] }),
  ),
  ...spellings(
    {
      granted: [{ argv: ["ls", "-l"], options: { sudo: false } }],
      no_grant: [
        { argv: ["rm", "ls"], options: { sudo: false } },
        { argv: [], options: { sudo: false } },
        { argv: ["ls"], options: { sudo: true } },
        { argv: ["ls"] },
      ],
      invalid_arguments: [{ argv: ["ls"], options: { sudo: false, role: "admin" } }],
    },
    (args) => ({ server: "mail", name: "run", args, roles: ["writer"] }),
  ),
  decides("cross_tenant", "another tenant, with other faults", incident({ tenant: "globex", extra: 1 })),
  decides("cross_tenant", "a tenant in another case", incident({ tenant: "ACME", incident: "INC-1" })),
  decides("cross_tenant", "a subject with no tenant", incident({ tenant: "acme", incident: "INC-1" }, null)),
  decides("invalid_arguments", "a line after the pattern", incident({ tenant: "acme", incident: "INC-1\n" })),
  decides("granted", "a listed prompt", { server: "vault", method: "prompts/get", name: "summarize" }),
  decides("unknown_tool", "a prompt is no tool", { server: "vault", name: "summarize" }),
  decides("unknown_tool", "another server's tool", {
    server: "web",
    name: "query",
    args: { sql: "SELECT 1" },
  }),
  ...spellings({ unknown_tool: ["constructor", "__proto__", "Fetch", "fetch "] }, (name) => ({
    server: "web",
    name,
  })),
];
