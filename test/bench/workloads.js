// Each workload is a list of `{ request, allow }`.
const CASES = 4096;

/** Spreads consecutive numbers over a range, the same way in every run. */
const scatter = (index, range) => (Math.imul(index + 1, 0x9e3779b1) >>> 8) % range;

function whoAndWhere(index, role, server) {
  const user = scatter(index, 500);
  return {
    subject: { id: `u-${user}`, roles: [role], tenant: `tenant-${user % 20}` },
    environment: { server, session: `s-${user}-${index % 4}` },
  };
}

export function firstPolicyCases() {
  const kinds = [
    ...Array(6).fill(["analyst", "read_file", "internal", true]),
    ["admin", "read_file", "confidential", true],
    ["analyst", "read_file", "critical", false],
    ["guest", "read_file", "public", false],
    ["analyst", "query_database", "internal", false],
  ];
  return Array.from({ length: CASES }, (_, index) => {
    const [role, name, sensitivity, allow] = kinds[index % kinds.length];
    const path = `/srv/reports/2026/quarter-${index % 4}/summary-${index}.txt`;
    const resource = { type: "file", id: path, sensitivity };
    return {
      request: {
        ...whoAndWhere(index, role, "files"),
        action: { name, arguments: { path, head: 200 } },
        resource,
      },
      allow,
    };
  });
}

const text = { type: "string" };

/** The nth tool, its grant, and arguments that the grant covers or does not. */
const TOOLS = [
  (n) => ({
    tool: {
      kind: "read",
      properties: { path: text, head: { type: "integer", minimum: 1 } },
      targets: [{ type: "file", from: "/path" }],
    },
    grant: { paths: [`/srv/team-${n}`, "/srv/tenants/{tenant}"] },
    args: (index, covered) => ({
      path: `/srv/${covered ? `team-${n}` : "private"}/./notes/${index}.md`,
      head: 200,
    }),
  }),
  (n) => ({
    tool: { kind: "read", properties: { url: text }, targets: [{ type: "url", from: "/url" }] },
    grant: { hosts: [`api-${n}.example.com`, "*.docs.example.org"] },
    args: (index, covered) => ({
      url: `https://${covered ? `api-${n}` : "other"}.example.com/v1/items/${index}?page=2`,
    }),
  }),
  (n) => ({
    tool: { kind: "read", properties: { sql: text }, targets: [{ type: "sql", from: "/sql" }] },
    grant: { tables: [`public.orders_${n}`] },
    args: (index, covered) => ({
      sql: `SELECT region, sum(total) FROM ${covered ? `orders_${n}` : "salaries"} WHERE id > ${index} GROUP BY region`,
    }),
  }),
  () => ({
    tool: { kind: "write", properties: { order: text, cents: { type: "integer" }, currency: text } },
    grant: { when: { "/currency": { in: ["EUR", "USD"] }, "/cents": { max: 20_000 } } },
    args: (index, covered) => ({ order: `o-${index}`, cents: covered ? 1 + index : 50_000, currency: "EUR" }),
  }),
];

/** Files, URLs, SQL and conditions in equal parts, each tool with a schema and a grant of its own. One call in five is denied. */
export function packWorkload(size) {
  const specs = Array.from({ length: size }, (_, n) => ({
    ...TOOLS[n % TOOLS.length](n),
    n,
    server: `server-${Math.floor(n / 20)}`,
    role: `role-${n % 25}`,
  }));
  const servers = {};
  for (const {
    tool: { properties, ...tool },
    n,
    server,
  } of specs) {
    const schema = {
      type: "object",
      properties: { ...properties, [`option_${n}`]: text },
      required: Object.keys(properties).slice(0, 1),
    };
    (servers[server] ??= { owner: "platform", tools: {} }).tools[`tool_${n}`] = {
      ...tool,
      capability: `capability.${n}`,
      schema,
    };
  }
  const settings = {
    servers,
    grants: specs.map(({ grant, n, role }) => ({
      id: `grant-${n}`,
      roles: [role],
      capabilities: [`capability.${n}`],
      ...grant,
    })),
    denies: [{ id: "contractors-only-read", roles: ["contractor"], kinds: ["write", "destructive"] }],
    classification: [{ paths: ["/srv/hr"], tables: ["public.payroll"], sensitivity: "critical" }],
  };
  const cases = Array.from({ length: CASES }, (_, index) => {
    const { args, n, server, role } = specs[scatter(index, size)];
    const allow = index % 5 !== 0;
    return {
      request: {
        ...whoAndWhere(index, role, server),
        action: { name: `tool_${n}`, arguments: args(index, allow) },
      },
      allow,
    };
  });
  return { settings, cases };
}

export function expectAnswer(who, allow, expected) {
  if (allow !== expected.allow)
    throw new Error(`${who} answered ${allow} to ${JSON.stringify(expected.request)}`);
}
