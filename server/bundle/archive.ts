// A bundle's .tar.gz, read and written in memory. Nothing that is read here has been verified.
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import tar from "tar-stream";
import { messageOf, OctroiError } from "../errors.js";
import { quoted, refusal } from "./refusal.js";

export const MOST_ENTRIES = 10_000;

/** Contents by path from the bundle's root, with no leading slash. */
export type BundleFiles = Map<string, Buffer>;

/** `maxBytes` limits the inflated archive, headers included. Inflating stops as soon as it is passed. */
export async function readArchive(archive: Uint8Array, maxBytes: number): Promise<BundleFiles> {
  try {
    return await unpack(await promisify(gunzip)(archive, { maxOutputLength: maxBytes, chunkSize: 1 << 18 }));
  } catch (error) {
    throw error instanceof OctroiError ? error : explain(error as NodeJS.ErrnoException, maxBytes);
  }
}

export async function writeArchive(files: BundleFiles): Promise<Buffer> {
  const pack = tar.pack();
  for (const [name, content] of files)
    pack.entry({ name: `/${name}`, mode: 0o600, mtime: new Date(0) }, content);
  pack.finalize();
  return promisify(gzip)(await buffer(pack));
}

/** Archives and signatures spell one path in several ways: `/a`, `./a`, `a`. */
export function pathInBundle(name: string): string {
  return posix.normalize(`/${name}`).slice(1);
}

/** The Rego sources, by name. */
export function modulesOf(files: BundleFiles): Map<string, string> {
  const modules = [...files].filter(([name]) => name.endsWith(".rego"));
  return new Map(modules.map(([name, source]) => [name, source.toString()]));
}

async function unpack(inflated: Buffer): Promise<BundleFiles> {
  const files: BundleFiles = new Map();
  const entries = tar.extract();
  entries.end(inflated);
  let count = 0;
  for await (const entry of entries) {
    const { type, size } = entry.header;
    const name = pathInBundle(entry.header.name);
    if (++count > MOST_ENTRIES)
      throw refusal("malformed_bundle", `the bundle has over ${MOST_ENTRIES} entries`);
    if (type === "directory" && size === 0) {
      entry.resume();
      continue;
    }
    if (type !== "file")
      throw refusal("malformed_bundle", `${quoted(name)} in the bundle is not a plain file`);
    if (files.has(name)) throw refusal("malformed_bundle", `the bundle holds ${quoted(name)} twice`);
    files.set(name, await buffer(entry));
  }
  return files;
}

function explain(error: NodeJS.ErrnoException, maxBytes: number): OctroiError {
  if (error.code === "ERR_BUFFER_TOO_LARGE") {
    return refusal("bundle_too_large", `the bundle unpacks to more than ${maxBytes} bytes`);
  }
  if (error.code === "Z_BUF_ERROR" || error.message === "Unexpected end of data") {
    return refusal("truncated_bundle", "the bundle ends too soon");
  }
  return refusal("malformed_bundle", `the bundle is not a gzipped tar archive (${messageOf(error)})`);
}
