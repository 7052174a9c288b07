import { readdirSync } from "node:fs";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** The folders of `server/`, from the top. A folder imports only from the rows below its own. */
const LAYERS = [
  ["cli"],
  ["api"],
  ["console", "proxy", "hook"],
  ["simulation", "admin"],
  ["decision"],
  ["access", "metrics"],
  ["control"],
  ["state", "bundle"],
  ["manifest"],
  ["targets", "engine", "audit"],
  ["screen", "store"],
  ["json", "time", "concurrency"],
];

const forbid = (regex, message) => ({
  "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
});

const folders = readdirSync(new URL("server", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

const importDirection = folders.map((folder) => {
  const layer = LAYERS.findIndex((row) => row.includes(folder));
  if (layer < 0) throw new Error(`Add server/${folder} to LAYERS in eslint.config.js.`);
  const above = LAYERS.slice(0, layer + 1)
    .flat()
    .filter((name) => name !== folder);
  return {
    files: [`server/${folder}/**`],
    rules: forbid(`^(\\.\\./)+(${above.join("|")})/`, "Imports point down the layers in eslint.config.js."),
  };
});

export default defineConfig(
  { ignores: ["**/dist/", "**/gen/", ".tools/", "coverage/"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ["error", "smart"],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["server/**/*.ts", "clients/typescript/src/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  importDirection,
  { files: ["server/*.ts"], rules: forbid("^\\./(?!json/)[^/]+/", "Every layer imports this file.") },
  { files: ["clients/**"], rules: forbid("^(\\.\\./)+server/", "Clients import nothing from the service.") },
  { files: ["test/**"], languageOptions: { globals: globals.jest } },
);
