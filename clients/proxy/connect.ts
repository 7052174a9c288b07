import { HttpUpstream } from "./http/upstream.js";
import { inheritedEnvironment } from "./process-tree.js";
import { Quota } from "./quota.js";
import { RenewingUpstream } from "./renewing-upstream.js";
import { spawnUpstream } from "./stdio-upstream.js";
import type { CommandTarget, Upstream, UpstreamListener, UpstreamTarget } from "./upstream.js";

export function connectUpstream(
  target: UpstreamTarget,
  events: UpstreamListener,
  quota = new Quota(),
): Upstream {
  const listener: UpstreamListener = {
    ...events,
    message: (message, ...rest) =>
      events.message(target.credential?.redactMessage(message) ?? message, ...rest),
  };
  if ("url" in target)
    return new RenewingUpstream((events) => new HttpUpstream(target, events, quota), listener, quota);
  if (!target.restarts) return spawnUpstream(target, listener, quota);
  return new RenewingUpstream(
    (events, secret) => spawnUpstream(withSecret(target, secret), events, quota),
    listener,
    quota,
    target.credential,
  );
}

function withSecret(target: CommandTarget, secret: string | undefined): CommandTarget {
  const { credential, env = inheritedEnvironment(target.passEnv), readLog } = target;
  if (!credential) return target;
  return {
    ...target,
    env: { ...env, [credential.name]: secret },
    readLog: readLog && ((stderr, quota) => readLog(stderr, quota, credential.redact)),
  };
}
