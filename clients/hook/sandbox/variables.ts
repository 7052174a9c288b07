// Which of the agent's environment variables hold secrets.
export const SECRET_VARIABLES =
  `*TOKEN *TOKEN_* *SECRET* *PASSWORD* *PASSWD* *PASSPHRASE* *CREDENTIAL* *APIKEY* *_KEY
  *_KEY_ID *_PASS *_PWD *_PAT *_DSN *_AUTH`.split(/\s+/);

/** For an agent that takes no wildcard, and may hide its own key from the hook. */
export const KNOWN_SECRET_VARIABLES = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN
  CLAUDE_CODE_MESSAGING_TOKEN OPENAI_API_KEY GH_TOKEN GITHUB_TOKEN NPM_TOKEN AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
  AWS_SESSION_TOKEN OCTROI_TOKEN`.split(/\s+/);

/** A URL with a password, a private key, or a token with a well-known prefix. */
const SECRET_VALUE =
  /:\/\/[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-|^(?:gh[pousr]_|github_pat_|glpat-|xox.-|sk[-_]|npm_)[\w-]{16}/;

const SECRET_NAME = matcherOf(SECRET_VARIABLES);
export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/** The names of those that hold a secret, but for the names that `closed` matches. The hook has the agent's variables. */
export function secretVariables(closed: string[] = []): string[] {
  return Object.entries(process.env)
    .filter(([name, value]) => value && VARIABLE_NAME.test(name) && holdsSecret(name, value))
    .map(([name]) => name)
    .filter(
      (name) => !closed.some((glob) => glob === name || (glob.includes("*") && matcherOf([glob]).test(name))),
    );
}

function holdsSecret(name: string, value: string): boolean {
  // The sandbox puts its own proxy in place of the person's.
  return SECRET_NAME.test(name) || (SECRET_VALUE.test(value) && !/_proxy$/i.test(name));
}

function matcherOf(globs: string[]): RegExp {
  return new RegExp(
    `^(?:${globs.map((glob) => glob.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")).join("|")})$`,
    "i",
  );
}
