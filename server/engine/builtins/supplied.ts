import { hostBuiltins } from "./index.js";

/** The names of the host built-ins. The capabilities file and the check at push both come from them. */
export const SUPPLIED = Object.keys(hostBuiltins(Date.now)).sort();

const REFUSALS: [names: RegExp, reason: string][] = [
  [
    /^(http\.send|net\.lookup_ip_addr)$/,
    "it reaches the network; put what it would fetch in the bundle's data or the request",
  ],
  [/^(rand\.intn|uuid\.rfc4122)$/, "it is random, so the decision could not be replayed"],
  [/^opa\.runtime$/, "it reads the machine's environment, so the decision could not be replayed"],
];

/** Why a policy may not call this host built-in, as a clause that starts with "it". Undefined if it may. */
export function whyRefused(name: string): string | undefined {
  if (SUPPLIED.includes(name)) return undefined;
  return (
    REFUSALS.find(([names]) => names.test(name))?.[1] ?? "it is not supplied (see docs/reference/rego.md)"
  );
}
