// Archives that no honest tool would write.
import { gunzipSync, gzipSync } from "node:zlib";
import tar from "tar-stream";
import { readArchive, writeArchive } from "../../server/bundle/archive.js";
import { trust } from "../../server/bundle/keys.js";
import { verifyBundle } from "../../server/bundle/verify.js";
import { testKey } from "../support/bundles.js";

export const MAX_BYTES = 64 << 20;

export function verify(archive, { keys = [testKey()], maxBytes = MAX_BYTES } = {}) {
  return verifyBundle(
    archive,
    keys.map((key) => trust(key.publicKey)),
    { maxBytes },
  );
}

export const filesOf = (archive) => readArchive(archive, MAX_BYTES);

/** The archive with some files replaced: by text, by a function of the old text, or by nothing. */
export async function edit(archive, changes) {
  const files = await filesOf(archive);
  for (const [name, change] of Object.entries(changes)) {
    if (change === undefined) files.delete(name);
    else
      files.set(name, Buffer.from(typeof change === "function" ? change(String(files.get(name))) : change));
  }
  return writeArchive(files);
}

/** The archive of `[header, content]` entries. */
export async function tarball(entries) {
  const pack = tar.pack();
  for (const [header, content] of entries) pack.entry(header, content ?? "");
  pack.finalize();
  const chunks = [];
  for await (const chunk of pack) chunks.push(chunk);
  return gzipSync(Buffer.concat(chunks));
}

export async function append(archive, ...entries) {
  return tarball([
    ...[...(await filesOf(archive))].map(([name, content]) => [{ name }, content]),
    ...entries,
  ]);
}

/** The archive with its tar bytes passed through `change`. */
export function retar(archive, change) {
  return gzipSync(change(gunzipSync(archive)), { level: 1 });
}
