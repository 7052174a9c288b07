import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** The cores that this process may use. Node 20 knows its affinity, but not the quota of a container or a service. */
export function usableCores(root = "/"): number {
  const read = (...path: string[]) =>
    existsSync(join(root, ...path)) ? readFileSync(join(root, ...path), "utf8") : "";
  const [groups, own = ""] = ["sys/fs/cgroup", /^0::(.*)$/m.exec(read("proc/self/cgroup"))?.[1]];
  const quotas = own
    .split("/")
    .map((_, depth, names) => read(groups, ...names.slice(0, depth + 1), "cpu.max").split(" "))
    .concat([["quota", "period"].map((name) => read(groups, `cpu/cpu.cfs_${name}_us`))])
    .map(([quota, period]) => Math.ceil(Number(quota) / Number(period)));
  return Math.min(availableParallelism(), ...quotas.filter((cores) => cores > 0));
}
