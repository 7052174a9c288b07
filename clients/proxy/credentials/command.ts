// A credential that a command prints, so that any vault can serve.
import { once } from "node:events";
import { codeOf } from "../../typescript/src/guard/index.js";
import { readBody } from "../frames.js";
import { endTree, inheritedEnvironment, spawnTree } from "../process-tree.js";
import { type Issuer, readTokenResponse } from "./credential.js";

const TIMEOUT_MS = 10_000;

/** The subject comes in variables, where no character of its id can be taken for an option. */
export function commandIssuer(command: string[], server: string, cwd: string): Issuer {
  return {
    keyOf: ({ key }) => key,
    async issue({ subject, issuer }) {
      const env = {
        ...inheritedEnvironment(),
        OCTROI_SERVER: server,
        OCTROI_ISSUER: issuer,
        OCTROI_SUBJECT: subject?.id,
        OCTROI_TENANT: subject?.tenant,
        OCTROI_AGENT: subject?.agent,
      };
      const output = (await run(command, env, cwd)).trim();
      return output.startsWith("{") ? readTokenResponse(output) : { access_token: output };
    },
  };
}

async function run(command: string[], env: NodeJS.ProcessEnv, cwd: string): Promise<string> {
  const child = spawnTree(command, { env, cwd });
  child.stdin.destroy();
  // What a vault's client prints there may hold the secret.
  child.stderr.resume();
  const closed = once(child, "close", { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [{ text }] = await Promise.all([readBody(child.stdout), closed])
    .catch((error) => {
      const isLate = codeOf(error) === "ABORT_ERR";
      throw new Error(
        `the command ${isLate ? `took more than ${TIMEOUT_MS / 1000} s` : `could not be run (${codeOf(error)})`}`,
      );
    })
    .finally(() => endTree(child, 0));
  if (child.exitCode !== 0)
    throw new Error(`the command ended with ${child.signalCode ?? `code ${child.exitCode}`}`);
  return text;
}
