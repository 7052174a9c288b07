// Reads a policy folder, however it is mounted or linked. `opa` skips a linked folder, and its tests skip a linked
// file, so it is given a plain copy. The copy also ensures that what is checked and tested is what gets signed.
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, posix, sep } from "node:path";
import { messageOf, OctroiError } from "../../errors.js";
import { dataPathOf } from "../yaml/settings-file.js";

export interface FolderFile {
  /** Its path from the policy folder, with `/` between the parts. */
  name: string;
  /** Its path on disk, with every link resolved. */
  realPath: string;
  /** Whether it, or a folder above it, is a link. */
  linked: boolean;
}

export interface PolicyFolder {
  /** The contents of the files that `opa` reads and of the cases files, by name. */
  contents: Map<string, Buffer>;
  /** Every file in the folder. */
  files: FolderFile[];
  warnings: string[];
}

export const CASES_FILE = /\.cases\.ya?ml$/i;
const OTHER_OPA_FILE =
  /\.(?:rego|manifest)$|(?:^|\/)(?:policy\.wasm|plan\.json|patch\.json|\.signatures\.json)$/;
/** What macOS and Emacs leave beside a file under the same extension, and folders that hold no policy. */
const SKIPPED = /^(?:\._|\.#|\.git$|lost\+found$)/;
const MAX_LINKED_FOLDERS = 1000;

export async function readPolicyFolder(path: string): Promise<PolicyFolder> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory())
    throw invalidFolder(`${path} is not a folder: \`octroi init\` starts one`);
  const { files, warnings } = await listFiles(await realpath(path));
  const contents = new Map<string, Buffer>();
  const modules: Buffer[] = [];
  for (const { name, realPath, linked } of files.toSorted((a, b) => Number(a.linked) - Number(b.linked))) {
    if (!isPolicyFile(name)) continue;
    const content = await readFile(realPath).catch((error: unknown) => {
      throw invalidFolder(`${name} can't be read (${messageOf(error)})`);
    });
    if (name.endsWith(".rego")) {
      // A second copy of a module would define its default rules twice.
      if (linked && modules.some((module) => module.equals(content))) continue;
      modules.push(content);
    }
    contents.set(name, name.endsWith(".json") ? Buffer.from(textOf(content)) : content);
  }
  return { contents, files, warnings };
}

/** Writes `contents` to a temporary folder, which lasts until `use` has finished. */
export async function withCopy<T>(
  contents: PolicyFolder["contents"],
  use: (copy: string) => Promise<T>,
): Promise<T> {
  const copy = await mkdtemp(join(tmpdir(), "octroi-policy-"));
  try {
    for (const [name, content] of contents) {
      await mkdir(dirname(join(copy, name)), { recursive: true });
      await writeFile(join(copy, name), content);
    }
    return await use(copy);
  } finally {
    await rm(copy, { recursive: true });
  }
}

/** A file's text, without a byte-order mark. */
export function textOf(content: Buffer): string {
  return new TextDecoder().decode(content);
}

/** Without the byte-order mark and line ends that an editor or Git may have added. */
export function sourceOf(content: Buffer): string {
  return textOf(content).replaceAll("\r\n", "\n");
}

function isPolicyFile(name: string): boolean {
  return OTHER_OPA_FILE.test(name) || CASES_FILE.test(name) || dataPathOf(name) !== undefined;
}

async function listFiles(root: string): Promise<Pick<PolicyFolder, "files" | "warnings">> {
  const files: FolderFile[] = [];
  const warnings: string[] = [];
  let linkedFolders = 0;

  /** A build that left out part of the policy could allow too much, so only other entries may be unreadable. */
  function unreadable(name: string, error: unknown): undefined {
    const message = `${name || root} can't be read (${messageOf(error)})`;
    if (name === "" || isPolicyFile(name) || /^octroi(?:\/|$)/.test(name)) throw invalidFolder(message);
    warnings.push(`${message}, so it is left out`);
  }

  async function visit(folder: FolderFile, ancestors: string[]): Promise<void> {
    const entries = await readdir(folder.realPath, { withFileTypes: true }).catch((error) =>
      unreadable(folder.name, error),
    );
    // A Kubernetes volume keeps its files in `..data` and `..TIMESTAMP`, and links to each from the top.
    const isVolume = entries?.some((entry) => entry.name === "..data" && entry.isSymbolicLink());
    for (const entry of entries?.sort((a, b) => (a.name < b.name ? -1 : 1)) ?? []) {
      if (SKIPPED.test(entry.name) || (isVolume && entry.name.startsWith(".."))) continue;
      const name = posix.join(folder.name, entry.name);
      const isLink = entry.isSymbolicLink();
      if (isLink && name.split("/").includes("node_modules") && !isPolicyFile(name)) continue;
      const path = join(folder.realPath, entry.name);
      const realPath = isLink ? await realpath(path).catch((error) => unreadable(name, error)) : path;
      if (realPath === undefined) continue;
      const kind = isLink ? await stat(realPath) : entry;
      const found = { name, realPath, linked: folder.linked || isLink };
      if (kind.isFile()) files.push(found);
      if (!kind.isDirectory()) continue;
      // Following a link to a folder above it would never end.
      if (ancestors.some((above) => join(above, sep).startsWith(join(realPath, sep)))) continue;
      if (isLink && ++linkedFolders > MAX_LINKED_FOLDERS)
        throw invalidFolder(`the folder links to over ${MAX_LINKED_FOLDERS} folders, such as ${name}`);
      await visit(found, [...ancestors, realPath]);
    }
  }

  await visit({ name: "", realPath: root, linked: false }, [root]);
  return { files, warnings };
}

function invalidFolder(message: string): OctroiError {
  return new OctroiError("invalid_policy", message);
}
