// Random settings, small changes to them, and random calls. All draw on a few names, so that they often meet.
import { servers } from "./support.js";

export const NOW = Date.parse("2030-01-16T12:00:00Z");
const ROLES = ["dev", "ops", "temp"];
const PATTERNS = ["/", "/a", "/a/b", "/a/*/c", "/a/**/c", "/b", "/**/.env", "/home/{subject}", "/home/ann"];
const LEVELS = ["public", "internal", "confidential", "critical"];
const CAPABILITIES = Object.fromEntries(
  Object.values(servers()).flatMap(({ tools }) =>
    Object.entries(tools).map(([name, it]) => [name, it.capability]),
  ),
);

export function randomSource(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const pick = (items) => items[Math.floor(next() * items.length)];
  const some = (items) => [...new Set([pick(items), pick(items)].slice(pick([0, 1])))];
  return { pick, some, chance: (share) => next() < share };
}

/** The keys that a rule for this tool may have, each with how likely it is and a way to draw its value. */
function keysFor({ pick, some }, tool) {
  const tests = [
    () => ({ "/amount": pick([{ max: 10 }, { max: 100 }, { min: 5, max: 50 }, { min: 20 }]) }),
    () => ({
      "/branch": pick([{ in: ["main"] }, { not_in: ["main", "v1"] }, { glob: "v*" }, { regex: "v\\d" }]),
    }),
    () => ({ "/branch": { not_glob: "*1", optional: true }, "/amount": { max: 50 } }),
  ];
  const when = tool === "refund" && { when: [0.7, () => pick(tests)()] };
  const paths = { paths: [0.9, () => some(PATTERNS)] };
  const writes = {
    write_paths: [0.5, () => some(PATTERNS)],
    except_write_paths: [0.3, () => some(PATTERNS.slice(2, 7))],
  };
  const commands = ["cat", "ls", "touch", "git push", "git status", "npm test", "npm test ...", "curl", "*"];
  const hosts = () => some(["a.example.org", "*.example.org", "b.example.com:8443", "*"]);
  const targets = {
    read: paths,
    write: { ...paths, ...writes },
    run: {
      ...paths,
      ...writes,
      commands: [1, () => some(commands)],
      hosts: [0.3, hosts],
      sandbox: [0.3, () => pick(["required", "required", "exempt"])],
    },
    fetch: { hosts: [1, hosts] },
    send: { recipients: [1, () => some(["ann@example.org", "*@example.org", "*@example.com", "*"])] },
    query: {
      tables: [1, () => some(["shop.orders", "shop.cards", "shop.*", "hr.pay"])],
      functions: [0.2, () => ["f"]],
    },
  };
  const approval = (more) => ({ roles: some(["lead", "legal"]), expires: pick(["1h", "2h"]), ...more });
  const sums = tool === "refund" ? [{ sum: "/amount", max: pick([20, 60]) }] : [];
  const subjects = [0.15, () => some(["ann", "bob"])];
  return {
    grants: {
      roles: [1, () => some(ROLES)],
      subjects,
      ...targets[tool],
      ...when,
      expires: [0.1, () => pick(["2030-01-01", "2030-01-18", "2030-02-01"])],
      hours: [
        0.1,
        () => ({ zone: "Europe/Paris", from: pick(["08:00", "22:00"]), to: pick(["12:00", "18:00"]) }),
      ],
      max_sensitivity: [0.3, () => pick(LEVELS)],
      approval: [0.2, () => approval({ lasts: pick([undefined, "1d", "2d"]) })],
      confirm: [0.1, () => true],
      budget: [0.2, () => ({ ...pick([{ calls: 5 }, { calls: 9 }, ...sums]), per: pick(["1h", "1d"]) })],
      unless_labels: [0.1, () => some(["web", "private"])],
    },
    denies: {
      roles: [0.6, () => some(ROLES)],
      except_roles: [0.3, () => some([...ROLES, "admin"])],
      subjects,
      kinds: [0.3, () => some(["read", "write", "destructive"])],
      capabilities: [when || tool === "run" ? 1 : 0.5, () => [CAPABILITIES[tool]]],
      ...when,
      ...(tool === "run" && { commands: [0.8, () => some(["git push --force", "git push", "cat", "npm"])] }),
      approval: [0.4, approval],
    },
    classification: {
      ...(tool === "query"
        ? { tables: [0.7, () => some(["shop.cards", "hr.*"])], columns: [0.5, () => ["shop.orders.card"]] }
        : { paths: [1, () => some(PATTERNS.slice(1))], except: [0.2, () => some(PATTERNS.slice(2, 7))] }),
      sensitivity: [1, () => pick(LEVELS)],
    },
    entry: {
      kind: [1, () => pick(["read", "write", "destructive"])],
      targets: [0, () => []],
      result: [0.3, () => ({ fields: { card: pick(LEVELS) }, max_bytes: pick([1000, 2000]) })],
      labels: [0.3, () => some(["web", "private"])],
      dedupe: [0.1, () => pick(["1m", "1h"])],
    },
    server: { mode: [0.15, () => "observe"], enforce_for: [0.2, () => some(ROLES)] },
  };
}

/** Settings about one tool, and the same with one or two changes. They may be invalid. */
export function randomChange(random, tool) {
  const { pick, chance } = random;
  const keys = keysFor(random, tool);
  const draw = (section) =>
    Object.fromEntries(
      Object.entries(keys[section]).flatMap(([key, [share, value]]) =>
        chance(share) ? [[key, value()]] : [],
      ),
    );
  let ids = 0;
  const ruleFor = (section) => ({
    ...(section !== "classification" && { id: `rule-${ids++}` }),
    ...(section === "grants" && { capabilities: [CAPABILITIES[tool]] }),
    ...draw(section),
  });
  const [name, { tools, owner }] = Object.entries(servers()).find(([, it]) => it.tools[tool]);
  const lists = () => ({ grants: [], denies: [], classification: [] });
  const source = { capability: "source", kind: "read", labels: ["web", "private"] };
  const own = {
    owner,
    ...draw("server"),
    tools: { source, [tool]: { ...tools[tool], ...draw("entry") } },
    ...lists(),
  };
  const before = { servers: { [name]: own }, ...lists() };
  for (const section of ["grants", "grants", "grants", "denies", "denies", "classification"])
    if (chance(0.7)) pick([before, before, own])[section].push(ruleFor(section));

  const after = structuredClone(before);
  const server = after.servers[name];
  function edit(section, object = {}) {
    const [key, [share, value]] = pick(Object.entries(keys[section]));
    if (key in object && share < 1 && share > 0 && chance(0.4)) delete object[key];
    else object[key] = value();
  }
  do {
    const section = pick(["grants", "grants", "grants", "denies", "classification"]);
    const rules = pick([after, after, server])[section];
    pick([
      ...Array(6).fill(() => edit(section, pick(rules))),
      () => rules.push(ruleFor(section)),
      () => rules.shift(),
      () => rules.reverse(),
      () => edit("entry", server.tools[tool]),
      () => edit("server", server),
    ])();
  } while (JSON.stringify(before) === JSON.stringify(after) || chance(0.2));
  return { server: name, before, after };
}

export function randomCall(random, server, tool) {
  const { pick, some, chance } = random;
  const segments = ["a", "b", "c", ".env", "x"];
  const path = () =>
    pick(["", "/a", "/a", "/a/b", "/a/x", "/b", "/home/ann", "/home/bob"]) + `/${some(segments).join("/")}`;
  const place = () => (chance(0.2) ? pick(["/", "/a", "/a/b", "/b", "/home/ann"]) : path());
  const url = () =>
    `https://${pick(["a.example.org", "b.example.org", "b.example.com:8443", "other.net"])}/x`;
  const table = () => pick(["shop.orders", "shop.cards", "shop.items", "hr.pay"]);
  const address = () => pick(["ann@example.org", "bob@example.org", "cy@example.com", "di@other.net"]);
  const command = () =>
    pick([
      ...[`cat ${place()}`, `ls ${place()}`, `touch ${path()}`, `ls > ${path()}`, `curl ${url()}`, "eval $x"],
      ...["git push", "git push --force", "git status", "npm test", "npm test -- x", "make"],
    ]);
  const args = {
    read: () => ({ path: place() }),
    write: () => ({ paths: some([place(), place()]) }),
    run: () => ({ command: some([command(), command()]).join(" && ") }),
    fetch: () => ({ url: url() }),
    send: () => ({ to: some([address(), address()]).join(", ") }),
    query: () => ({
      sql: pick([
        `SELECT ${pick(["*", "id", "card", "f()"])} FROM ${some([table(), table()])}`,
        `DELETE FROM ${table()}`,
      ]),
    }),
    refund: () => ({
      amount: pick([0, 5, 10, 15, 30, 55, 100, 101]),
      branch: pick([undefined, "main", "v1", "v2", "vx", "x1"]),
    }),
  }[tool]();
  const call = {
    subject: { id: pick(["ann", "bob", "cy"]), roles: [...ROLES, "admin"].filter(() => chance(0.4)) },
    action: {
      method: "tools/call",
      name: chance(0.05) ? "unlisted" : tool,
      arguments: JSON.parse(JSON.stringify(args)),
    },
    resource: chance(0.1) ? { sensitivity: pick(LEVELS) } : undefined,
    environment: { server, cwd: pick(["/a", "/a/b", "/b", "/home/ann"]), canConfirm: chance(0.7) },
  };
  const now = NOW + pick([0, 3, 7, 12, 21, 60, 500]) * 3_600_000;
  return {
    call,
    facts: { now, verified: false, labels: chance(0.3) ? some(["web", "private"]) : undefined },
  };
}
