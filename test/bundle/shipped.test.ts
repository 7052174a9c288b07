import { isShippedModule, signShippedPack } from "../../server/bundle/shipped.js";
import { makeKey, packBundle } from "../support/bundles.js";
import { verify } from "./archives.js";

test("the shipped pack has one digest, whoever signs it", async () => {
  const keys = [makeKey(), makeKey("ed25519", {})];
  const [first, second] = await Promise.all(
    keys.map(async (key) => verify(await signShippedPack(key.privateKey), { keys })),
  );
  expect(first.keyId).not.toBe(second.keyId);
  expect(second).toMatchObject({ digest: first.digest, revision: first.revision });
  expect(JSON.parse(first.data)).toHaveProperty("octroi.servers");
  expect([...first.modules.values()].map(isShippedModule)).toEqual(Array(first.modules.size).fill(true));
  expect(first.modules.get("mcp/authz/authz.rego")).toMatch(/^decision /m);
});

test("the pack's modules are told from a team's own", async () => {
  const { modules } = await verify(packBundle({}, { files: { "team.rego": "package team\n\nlead := 1\n" } }));
  expect([...modules.keys()].filter((name) => !isShippedModule(modules.get(name)))).toEqual(["team.rego"]);
  expect(isShippedModule(`${modules.get("mcp/authz/authz.rego")}\nextra := 1\n`)).toBe(false);
});
