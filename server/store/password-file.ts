import { readFile, stat } from "node:fs/promises";

const FIELD = String.raw`((?:\\.|[^:\\])*)`;
const LINE = new RegExp(`^(?!#)${Array<string>(5).fill(FIELD).join(":")}`);

const unescaped = (field: string): string => field.replace(/\\(.)/g, "$1");

/** The password on the first line of a `.pgpass` file that matches the host, port, database and user. */
export async function passwordFromFile(path: string, wanted: string[]): Promise<string> {
  const file = await stat(path).catch(() => undefined);
  if (file && process.platform !== "win32" && file.mode & 0o077)
    throw new Error(`the password file ${path} is open to other users: run chmod 600 on it`);
  for (const line of file ? (await readFile(path, "utf8")).split(/\r?\n/) : []) {
    const fields = LINE.exec(line)?.slice(1);
    if (fields && wanted.every((value, at) => fields[at] === "*" || unescaped(fields[at]!) === value))
      return unescaped(fields[4]!);
  }
  throw new Error(`the server asks for a password: give it in the URL, in PGPASSWORD or in ${path}`);
}
