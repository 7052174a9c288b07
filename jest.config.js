import { availableParallelism } from "node:os";

export default {
  testMatch: ["<rootDir>/test/**/*.test.ts"],
  modulePathIgnorePatterns: ["<rootDir>/dist/", "<rootDir>/.tools/"],
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  testSequencer: "<rootDir>/test/support/sequencer.js",
  testEnvironment: "<rootDir>/test/support/environment.js",
  globalSetup: "<rootDir>/test/support/global-setup.js",
  globalTeardown: "<rootDir>/test/support/global-teardown.js",
  // Suites mostly wait for their child processes, so they overlap well even on two cores.
  maxWorkers: Math.max(3, availableParallelism() - 1),
  testTimeout: 240_000,
  // On busy cores, a worker with nothing left open can need more than the default half second to exit.
  workerGracefulExitTimeout: 5000,
};
