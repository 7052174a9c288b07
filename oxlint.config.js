import { readdirSync } from "node:fs";
import { defineConfig } from "oxlint";

/** The folders of `server/`, from the top. A folder imports only from the rows below its own. */
const LAYERS = [
  ["cli"],
  ["api"],
  ["console", "authoring"],
  ["simulation", "analysis", "admin"],
  ["decision"],
  ["access", "metrics"],
  ["control"],
  ["state", "bundle"],
  ["manifest"],
  ["engine", "audit"],
  ["targets", "screen", "store"],
  ["json", "time", "concurrency"],
];

/** What each folder of `clients/` never imports. `typescript` is a package of its own, and so stands alone. */
const CLOSED_TO_CLIENTS = {
  proxy: ["server", "hook"],
  hook: ["server", "proxy"],
  common: ["server", "proxy", "hook"],
  typescript: ["server", "proxy", "hook", "common"],
};

const forbid = (regex, message) => ({
  "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
});

const folders = readdirSync(new URL("server", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

const importDirection = folders.map((folder) => {
  const layer = LAYERS.findIndex((row) => row.includes(folder));
  if (layer < 0) throw new Error(`Add server/${folder} to LAYERS in oxlint.config.js.`);
  const above = LAYERS.slice(0, layer + 1)
    .flat()
    .filter((name) => name !== folder);
  return {
    files: [`server/${folder}/**`],
    rules: forbid(`^(\\.\\./)+(${above.join("|")})/`, "Imports point down the layers in oxlint.config.js."),
  };
});

const errors = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, "error"]));

// With the category `correctness`, these are the recommended rules of ESLint and typescript-eslint.
const RULES = `no-array-constructor no-case-declarations no-empty no-fallthrough no-prototype-builtins no-redeclare
  no-regex-spaces no-undef no-unexpected-multiline no-var prefer-const prefer-rest-params prefer-spread
  typescript/ban-ts-comment typescript/no-empty-object-type typescript/no-explicit-any typescript/no-namespace
  typescript/no-require-imports typescript/no-unnecessary-type-constraint typescript/no-unsafe-function-type`;

const TYPED_RULES = `typescript/explicit-module-boundary-types typescript/no-misused-promises
  typescript/no-unnecessary-type-assertion typescript/no-unsafe-argument typescript/no-unsafe-assignment
  typescript/no-unsafe-call typescript/no-unsafe-enum-comparison typescript/no-unsafe-member-access
  typescript/no-unsafe-return typescript/only-throw-error typescript/prefer-promise-reject-errors
  typescript/require-await typescript/restrict-plus-operands`;

export default defineConfig({
  ignorePatterns: ["**/gen/"],
  plugins: ["typescript", "import"],
  categories: { correctness: "error" },
  env: { builtin: true, node: true },
  rules: {
    ...errors(RULES),
    "typescript/no-meaningless-void-operator": "off",
    "typescript/no-misused-spread": "off",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    eqeqeq: ["error", "smart"],
    "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
  },
  overrides: [
    {
      files: ["server/**/*.ts", "clients/**/*.ts"],
      rules: { ...errors(TYPED_RULES), "no-undef": "off" },
    },
    ...importDirection,
    {
      files: ["server/*.ts"],
      rules: forbid(
        `^\\./(${folders.filter((name) => name !== "json").join("|")})/`,
        "Every layer imports this file.",
      ),
    },
    ...Object.entries(CLOSED_TO_CLIENTS).map(([folder, closed]) => ({
      files: [`clients/${folder}/**`],
      rules: forbid(
        `^(\\.\\./)+(clients/)?(${closed.join("|")})/`,
        "See CLOSED_TO_CLIENTS in oxlint.config.js.",
      ),
    })),
    { files: ["test/**"], env: { jest: true } },
  ],
});
