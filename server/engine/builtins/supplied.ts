/** The table of host built-ins. The capabilities file and the check at push both come from it. */
export const SUPPLIED = [
  "glob.quote_meta",
  "indexof_n",
  "sprintf",
  "strings.any_prefix_match",
  "strings.any_suffix_match",
  "strings.count",
  "time.add_date",
  "time.clock",
  "time.date",
  "time.diff",
  "time.now_ns",
  "time.weekday",
] as const;

export type SuppliedName = (typeof SUPPLIED)[number];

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
  if ((SUPPLIED as readonly string[]).includes(name)) return undefined;
  return REFUSALS.find(([names]) => names.test(name))?.[1] ?? "it is not supplied (see docs/rego.md)";
}
