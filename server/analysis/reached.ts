// Turns what a person asks about, such as a path, a table, a host or an address, into arguments that reach it.
import type { TargetSettings } from "../targets/derive.js";
import { TARGET_TYPES } from "../targets/registry.js";

export interface Reached {
  text: string;
  /** Leaves out the commands and statements that only read it. */
  writes?: boolean;
}

const SOME_HOME = "/home/someone";
const HOST = /^(?:[^\s/@:~]+|\[[\da-f:.]+\])(?::\d+)?(?:\/\S*)?$/i;

const pathOf = (text: string) => text.replace(/^~(?=\/|$)/, SOME_HOME);

/** The home folder in which a path lies, so that rules about {home} are tried for its owner. */
export function homeIn(reached?: Reached): string | undefined {
  return /^\/(?:(?:home|Users)\/[^/]+|root)(?=\/|$)/.exec(pathOf(reached?.text ?? ""))?.[0];
}

/** Empty if an argument of this type can't name it. Those that change it come first. */
export function argumentsNaming({ text, writes }: Reached, target: TargetSettings): string[] {
  const { sampling } = TARGET_TYPES.get(target.type)!;
  const paths = pathOf(text).startsWith("/") ? [pathOf(text)] : [];
  const urls = /^\w+:\/\//.test(text) ? [text] : HOST.test(text) ? [`https://${text}`, `http://${text}`] : [];
  const byUse = (uses: string[], reading: RegExp) => [
    ...uses.filter((it) => !reading.test(it)),
    ...(writes ? [] : uses.filter((it) => reading.test(it))),
  ];
  const embedded = (type: string, names: string[]) =>
    names.flatMap((name) => sampling.embed!(type, name, target as never));
  switch (target.type) {
    case "file":
      return paths;
    case "url":
      return urls;
    case "email":
      return /^[^\s/]+@[^\s/]+$/.test(text) ? [text] : /^[\w.-]+$/.test(text) ? [`example@${text}`] : [];
    case "sql":
      if (!/^[\w$-]+(?:\.[\w$-]+){0,2}$/.test(text)) return [];
      if (text.split(".").length === 3) return sampling.patterns(text, "columns", target as never, true)[1]!;
      return byUse(sampling.patterns(text, "tables", target as never, true).flat(), /^SELECT/);
    case "command":
      if (paths.length > 0) return byUse(embedded("file", paths), /^(?:cat|<) /);
      return /^[^\s.:@]+(?: |$)/.test(text) ? [text] : embedded("url", urls);
    default:
      return [];
  }
}
