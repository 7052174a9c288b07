/** How to evaluate a rule of `mcp.authz`: through its own entrypoint, or the package's. */
export interface Rule {
  entrypoint: string;
  /** Absent when the entrypoint is the whole package. */
  name?: string;
}

export const PACKAGE = "mcp/authz";

export function findRule(entrypoints: readonly string[], name: string): Rule | undefined {
  if (entrypoints.includes(`${PACKAGE}/${name}`)) return { entrypoint: `${PACKAGE}/${name}`, name };
  return entrypoints.includes(PACKAGE) ? { entrypoint: PACKAGE } : undefined;
}

export function decidingRule(entrypoints: readonly string[]): Rule | undefined {
  return findRule(entrypoints, "decision") ?? findRule(entrypoints, "allow");
}
