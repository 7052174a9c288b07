import { readSettings } from "../../server/manifest/settings.js";
import { buildClassification } from "../../server/targets/classification.js";
import { settings } from "./settings.js";

const load = (more) => readSettings(JSON.stringify({ octroi: { ...settings, ...more } }));
const withGrant = (keys) => ({ grants: [{ id: "g", roles: ["r"], capabilities: ["shell.run"], ...keys }] });
const withRule = (keys) => ({ classification: [{ sensitivity: "critical", ...keys }] });

test.each([
  [withGrant({ sandbox: "exempt", commands: ["*"] }), "everything would run outside"],
  [withGrant({ sandbox: "required" }), "this grant lists none"],
  [withGrant({ sandbox: "required", commands: ["*"], capabilities: ["files.read"] }), "covers only commands"],
  [withGrant({ sandbox: "required", commands: ["*"], max_sensitivity: "public" }), "can't be public"],
  [withGrant({ sandbox: true, commands: ["*"] }), "required"],
  [withGrant({ confirm: true, approval: { roles: ["lead"] } }), "keep one"],
  [withRule({ tables: ["a.b"], except: ["/a"] }), "needs paths"],
  [withRule({ paths: ["/home"], except: ["/home/{subject}"] }), "takes no placeholder"],
])("senseless settings are refused, case %#", async (more, message) => {
  await expect(load(more)).rejects.toThrow(message);
});

describe("classification's except", () => {
  const classification = buildClassification([
    {
      paths: ["/**/.env", "/**/.env.*", "/**/*.pem"],
      except: ["/**/.env.example", "/**/vendor"],
      sensitivity: "critical",
    },
    { paths: ["/hr", "{home}/.ssh"], except: ["/hr/open", "{home}/.ssh/config"], sensitivity: "critical" },
    { paths: ["/hr/open/pay"], sensitivity: "confidential" },
  ]);

  test.each([
    ["/p/.env.example", {}, "internal"],
    ["/p/.env.local", {}, "critical"],
    ["/p/.env.example/.env", {}, "critical"],
    ["/p/.env.example/a/.env.example", {}, "internal"],
    ["/p/vendor/a/ca.pem", {}, "internal"],
    ["/p", { glob: "/p/.env.e*" }, "critical"],
    ["/", {}, "critical"],
    ["/hr/open/menu", {}, "internal"],
    ["/hr/open", {}, "confidential"],
    ["/hr/opened", {}, "critical"],
    ["/h/.ssh/config", { home: "/h" }, "internal"],
    ["/h/.ssh/config", {}, "critical"],
  ])("%s with %j is %s", (path, more, level) => {
    expect(classification.ofPath(path, true, more)).toBe(level);
  });
});
