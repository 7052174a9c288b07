// Where a feed's pages go. A file is left with whole lines only, so that the next run can append to it.
import { appendFileSync, closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync } from "node:fs";

const CHUNK_BYTES = 65_536;
const ROW_START = '{"time":';

/** Appends a page to `output` or standard output. If that or `saveCursor` fails, a file loses the page again. */
export async function appendPage(
  output: string | undefined,
  text: string,
  saveCursor: () => Promise<void>,
): Promise<void> {
  const fd = output ? openSync(output, "a+", 0o600) : process.stdout.fd;
  try {
    if (fstatSync(fd).isFile()) {
      if (output) mendLastLine(fd);
      return await appendOrUndo(fd, text, saveCursor);
    }
    if (output) appendFileSync(fd, text);
    else
      await new Promise<void>((resolve, reject) =>
        process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
      );
    await saveCursor();
  } finally {
    if (output) closeSync(fd);
  }
}

async function appendOrUndo(fd: number, text: string, saveCursor: () => Promise<void>): Promise<void> {
  const { size } = fstatSync(fd);
  try {
    appendFileSync(fd, text);
    fsyncSync(fd);
    await saveCursor();
  } catch (error) {
    ftruncateSync(fd, size);
    throw error;
  }
}

/** Removes the part of a row that a killed run left, which the cursor has not passed. Any other text is kept. */
function mendLastLine(fd: number): void {
  const { size } = fstatSync(fd);
  const chunks: Buffer[] = [];
  for (let end = size; end > 0 && !chunks[0]?.includes("\n"); end -= CHUNK_BYTES) {
    const chunk = Buffer.alloc(Math.min(end, CHUNK_BYTES));
    readSync(fd, chunk, { position: end - chunk.length });
    chunks.unshift(chunk);
  }
  const tail = Buffer.concat(chunks);
  const line = tail.subarray(tail.lastIndexOf("\n") + 1);
  if (line.length === 0) return;
  if (isPartOfRow(line.toString())) ftruncateSync(fd, size - line.length);
  else appendFileSync(fd, "\n");
}

function isPartOfRow(line: string): boolean {
  try {
    JSON.parse(line);
    return false;
  } catch {
    return ROW_START.startsWith(line.slice(0, ROW_START.length));
  }
}
