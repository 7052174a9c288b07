// A command such as `npx` or `sh -c` leaves the work to processes of its own, which must end with it.
import type {
  ChildProcess,
  ChildProcessWithoutNullStreams,
  SpawnOptionsWithoutStdio,
} from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";

const OWN_VARIABLES = /^(OCTROI_.*|DATABASE_URL|DATABASE_OWNER_URL)$/i;
const HAS_GROUPS = process.platform !== "win32";
const POLL_MS = 25;

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => signalTree(child, "SIGKILL")));

/** This process's variables, without those that would let a child act as Octroi. */
export function inheritedEnvironment(passEnv: string[] = []): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !OWN_VARIABLES.test(name) || passEnv.includes(name)),
  );
}

/** Starts a command as the leader of a new process group. End it with `endTree`. */
export function spawnTree(
  [program, ...args]: string[],
  options: SpawnOptionsWithoutStdio,
): ChildProcessWithoutNullStreams {
  const child = spawn(program!, args, { ...options, detached: HAS_GROUPS, windowsHide: true });
  running.add(child);
  return child as ChildProcessWithoutNullStreams;
}

/** Asks every process of the tree to end, and kills those that are left after `graceMs`. */
export async function endTree(child: ChildProcess, graceMs: number): Promise<void> {
  const deadline = performance.now() + graceMs;
  let isAlive = signalTree(child, "SIGTERM");
  while (isAlive && performance.now() < deadline) {
    await sleep(POLL_MS);
    isAlive = signalTree(child, 0);
  }
  if (isAlive) signalTree(child, "SIGKILL");
  running.delete(child);
}

/** Returns whether a process may still be alive. */
function signalTree({ pid, exitCode }: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  if (pid === undefined) return false;
  if (!HAS_GROUPS) {
    if (exitCode === null) spawn.sync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    return false;
  }
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
