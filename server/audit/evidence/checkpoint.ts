import { z } from "zod";
import { isId } from "../id.js";

export const idSchema = z.string().refine(isId, "expected a row's id");

/** A signed statement that these chains had reached these rows: a checkpoint row's id and body. */
export const checkpointSchema = z.strictObject({
  id: idSchema,
  writer: z.string(),
  heads: z.array(z.strictObject({ chain: idSchema, seq: z.int().min(1), hash: z.string() })),
  signature: z.string(),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;

export function checkpointFields({ id, writer, heads }: Omit<Checkpoint, "signature">): (string | number)[] {
  return [id, writer, ...heads.flatMap(({ chain, seq, hash }) => [chain, seq, hash])];
}

/** Undefined for a corrupt row, which its hash exposes. */
function checkpointOf(row: { id: string; body: string }): Checkpoint | undefined {
  try {
    return checkpointSchema.parse({ ...JSON.parse(row.body), id: row.id });
  } catch {
    return undefined;
  }
}

/** Collects only the checkpoints that name some chain's latest row. They imply all earlier ones. */
export function farthestCheckpoints(): {
  add(row: { id: string; body: string }): void;
  list(): Checkpoint[];
} {
  const byChain = new Map<string, { seq: number; checkpoint: Checkpoint }>();
  return {
    add(row) {
      const checkpoint = checkpointOf(row);
      if (!checkpoint) return;
      for (const { chain, seq } of checkpoint.heads) {
        if (seq > (byChain.get(chain)?.seq ?? 0)) byChain.set(chain, { seq, checkpoint });
      }
    },
    list: () => [...new Set([...byChain.values()].map(({ checkpoint }) => checkpoint))],
  };
}
