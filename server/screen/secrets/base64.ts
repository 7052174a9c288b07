// Secrets that are written in base64, as in a kubeconfig or a Kubernetes Secret.
import { matchEnd } from "../../json/text.js";
import { eachMatchInWords, endOf, type Finder } from "./span.js";

/** It begins with a digit that a key or a text can begin with. A path, the most common run, begins with another. */
const RUN = /[C-Za-f](?<![A-Za-z\d+/].)[A-Za-z\d+/]{23}[A-Za-z\d+/]*={0,2}/g;
const SHORTEST_RUN = 24;
const NEXT_LINE = /\r?\n[ \t]{0,40}[A-Za-z\d+/]+={0,2}(?![^\r\n"'])/y;
/** The widths at which `base64` and `openssl` wrap their output. */
const LINE_WIDTHS = [64, 76];

/** How the DER of a PKCS #8, PKCS #1 or SEC 1 key begins, in hex, and how an OpenSSH key does. */
const KEY_HEADER =
  /^30(?:[0-7].|81..|82....)0201(?:0[01]30..06|0002(?:8[12]|41)|0104[234][02])|^6f70656e7373682d6b65792d7631/;
const DOCKER_LOGIN = /^\{\s*"auths"[^]*"(?:auth|password)"/;

/** Masks a whole run of base64 if it is a private key, or is text in which one of `finders` finds something. */
export function base64Finder(finders: readonly Finder[]): Finder {
  return (text, report) =>
    eachMatchInWords(RUN, SHORTEST_RUN, text, (match) => {
      const head = Buffer.from(match[0].slice(0, SHORTEST_RUN), "base64");
      const isKey = KEY_HEADER.test(head.toString("hex"));
      const isText = /^[\t\n\r -~]*$/.test(head.toString("latin1"));
      if (!isKey && !isText) return;
      const [start, end] = [match.index, wrappedEnd(text, match)];
      const kinds = new Set(isKey ? ["private_key"] : []);
      const decoded = isKey ? "" : Buffer.from(text.slice(start, end), "base64").toString();
      for (const find of finders) find(decoded, ({ kind }) => kinds.add(kind));
      if (DOCKER_LOGIN.test(decoded)) kinds.add("credential");
      for (const kind of kinds) report({ start, end, kind });
      return end;
    });
}

function wrappedEnd(text: string, match: RegExpExecArray): number {
  const width = match[0].length;
  let end = endOf(match);
  for (let isFull = LINE_WIDTHS.includes(width); isFull && text[end - 1] !== "=";) {
    const next = matchEnd(NEXT_LINE, text, end);
    if (next < 0) break;
    isFull = text.slice(end, next).trimStart().length === width;
    end = next;
  }
  return end;
}
