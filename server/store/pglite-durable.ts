// PGlite as it comes never syncs a file, and loops for ever once PostgreSQL has aborted. This starts one that does neither.
import { closeSync, existsSync, fsyncSync, openSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";

/** The part of Emscripten's file system that maps open files to Node's. */
interface NodeFiles {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  tryFSOperation(operation: () => void): void;
}

/** `-F` turns syncing off. Emscripten ignores `fdatasync`, which is PostgreSQL's default for the write-ahead log. */
const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((it) => it !== "-F"),
  "-c",
  "wal_sync_method=fsync",
];

/** `onAbort` must end the process. PostgreSQL aborts when it can't write or sync its write-ahead log. */
export async function startDurablePglite(folder: string, onAbort: () => never): Promise<PGlite> {
  class SyncingFiles extends NodeFS {
    override async init(...given: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
      const { emscriptenOpts } = await super.init(...given);
      const preRun = [
        ...emscriptenOpts.preRun!,
        (wasm: object) => addFsync((wasm as { NODEFS: NodeFiles }).NODEFS),
      ];
      return { emscriptenOpts: { ...emscriptenOpts, preRun, onAbort } };
    }
  }

  const isNew = !existsSync(join(folder, "PG_VERSION"));
  const pglite = await PGlite.create({ fs: new SyncingFiles(folder), startParams: START_PARAMS });
  // PGlite copies a new database's files in by itself, so PostgreSQL takes them to be on the disk already.
  if (isNew) syncFolder(folder);
  return pglite;
}

function addFsync(files: NodeFiles): void {
  files.stream_ops.fsync = ({ nfd }) => (files.tryFSOperation(() => fsyncSync(nfd)), 0);
}

function syncFolder(folder: string): void {
  const inside = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  for (const path of [...inside, folder, dirname(folder)]) {
    const fd = openSync(path, "r");
    fsyncSync(fd);
    closeSync(fd);
  }
}
