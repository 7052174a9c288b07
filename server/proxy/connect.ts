import { HttpUpstream } from "./http-upstream.js";
import { spawnUpstream } from "./stdio-upstream.js";
import type { Upstream, UpstreamListener, UpstreamTarget } from "./upstream.js";

export function connectUpstream(target: UpstreamTarget, listener: UpstreamListener): Upstream {
  return "command" in target ? spawnUpstream(target, listener) : new HttpUpstream(target, listener);
}
