import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import type { z } from "zod";
import { messageOf, OctroiError } from "../../errors.js";
import { checked } from "../../json/check.js";
import { isoTime } from "../../time/clock.js";
import { type Line, lineSchema } from "../export/lines.js";
import { timeOfId } from "../id.js";
import { type Removal, removalOf } from "../retention/removal.js";
import { type Checkpoint, checkpointSchema, farthestCheckpoints } from "./checkpoint.js";
import { type Inquiry, type Verification, verifyRows } from "./verify.js";

const exportedLine = lineSchema.refine(({ id, time }) => time === isoTime(timeOfId(id)), {
  error: ({ input }) => `the time of row ${(input as Line).id} was edited`,
  when: ({ issues }) => issues.length === 0,
});

/** Verifies an export in JSON Lines, with no service. */
export async function verifyFile(
  path: string,
  outside: Checkpoint[],
  inquiry: Inquiry,
): Promise<Verification> {
  if (!(await stat(path)).isFile()) throw invalidFile(`${path} is read twice, so it must be a plain file`);
  const farthest = farthestCheckpoints();
  const removals: Removal[] = [];
  let isEmpty = true;
  for await (const row of readLines(path, exportedLine)) {
    isEmpty = false;
    if (row.type === "checkpoint") farthest.add(row);
    const removal = row.type === "admin" && removalOf(row);
    if (removal) removals.push(removal);
  }
  if (isEmpty) throw invalidFile(`${path} has no rows`);

  async function* pages(): AsyncGenerator<Line[]> {
    for await (const row of readLines(path, exportedLine)) yield [row];
  }
  return verifyRows(pages(), { checkpoints: [...outside, ...farthest.list()], removals }, inquiry);
}

export async function readCheckpointsFile(path: string): Promise<Checkpoint[]> {
  const checkpoints: Checkpoint[] = [];
  for await (const checkpoint of readLines(path, checkpointSchema)) checkpoints.push(checkpoint);
  if (checkpoints.length === 0) throw invalidFile(`${path} has no checkpoints`);
  return checkpoints;
}

async function* readLines<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): AsyncGenerator<z.output<Schema>> {
  let number = 0;
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
    number++;
    // `trim` also removes a byte order mark.
    const text = line.trim();
    if (text === "") continue;
    try {
      yield checked(schema, JSON.parse(text));
    } catch (error) {
      const cause =
        error instanceof SyntaxError
          ? "expected JSON Lines in UTF-8, as `octroi audit` writes them"
          : messageOf(error);
      throw invalidFile(`${path}, line ${number}: ${cause}`);
    }
  }
}

function invalidFile(message: string): OctroiError {
  return new OctroiError("invalid_file", message);
}
