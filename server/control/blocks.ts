// Blocks: emergency denials of a subject, agent, session, server, tool or kind.
import { z } from "zod";
import { type Actor, actorName } from "../audit/admin-events.js";
import { columnText, type Facets } from "../audit/row.js";
import { KINDS } from "../call.js";
import { OctroiError } from "../errors.js";
import { plainText } from "../json/check.js";
import { sortedJson } from "../../clients/common/json.js";
import { voidApprovals } from "../state/approvals.js";
import type { Queryable } from "../store/database.js";
import { durationSchema } from "../../clients/common/duration.js";
import { change, type Control } from "./change.js";
import type { Follower } from "./replica.js";

const BLOCK_FIELDS = ["subject", "agent", "session", "server", "tool", "kind"] as const;

export interface Block {
  id: string;
  /** Null applies the block to every tenant. */
  tenant: string | null;
  field: (typeof BLOCK_FIELDS)[number];
  value: string;
  reason: string;
  createdBy: string;
  createdAt: Date;
  expiresAt: Date | null;
}

const COLUMNS = `id, tenant, field, value, reason, created_by AS "createdBy", created_at AS "createdAt",
  ends_at AS "expiresAt"`;

const RETRY_MS = 60_000;

const text = z.string().min(1).optional();

export const newBlockSchema = z
  .strictObject({
    subject: text,
    agent: text,
    session: text,
    server: text,
    tool: text,
    kind: z.enum(KINDS).optional(),
    tenant: text,
    reason: plainText(1000),
    for: durationSchema.optional(),
  })
  .refine(
    (block) => BLOCK_FIELDS.filter((field) => block[field] !== undefined).length === 1,
    `a block names exactly one of ${BLOCK_FIELDS.join(", ")}`,
  );

/** With `once`, the same caller's block on the same terms is returned, not added again, unless it ends much sooner. */
export async function addBlock(
  control: Control,
  by: Actor,
  wanted: z.infer<typeof newBlockSchema>,
  once = false,
): Promise<Block> {
  if (by.tenant !== undefined && (wanted.tenant ?? by.tenant) !== by.tenant) {
    throw new OctroiError("cross_tenant", "you may block within your own tenant only");
  }
  const now = control.clock();
  const tenant = by.tenant ?? wanted.tenant;
  const field = BLOCK_FIELDS.find((name) => wanted[name] !== undefined)!;
  const block: Block = {
    id: control.recorder.nextId(),
    tenant: columnText(tenant) ?? null,
    field,
    value: columnText(wanted[field]!),
    reason: wanted.reason,
    createdBy: actorName(by),
    createdAt: new Date(now),
    expiresAt: wanted.for === undefined ? null : new Date(now + wanted.for),
  };
  let earlier: Block | undefined;
  await change(control, async (tx) => {
    const isRetried = (other: Block) =>
      termsOf(other) === termsOf(block) && (!other.expiresAt || other.createdAt.getTime() > now - RETRY_MS);
    earlier = once ? (await listBlocks(tx, now)).find(isRetried) : undefined;
    if (earlier) return undefined;
    await tx.query("INSERT INTO octroi.blocks VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", Object.values(block));
    const voidedApprovals = await voidApprovals(tx, block, now);
    return { name: "block.add", by, tenant, details: { ...block, voidedApprovals } };
  });
  return earlier ?? block;
}

function termsOf({ id, createdAt, expiresAt, ...terms }: Block): string {
  return sortedJson({ ...terms, lasts: expiresAt && expiresAt.getTime() - createdAt.getTime() });
}

/** A tenant's responder lifts only its tenant's blocks. */
export async function liftBlock(control: Control, by: Actor, id: string): Promise<void> {
  await change(control, async (tx) => {
    const now = new Date(control.clock());
    const [found] = await tx.query<Block & { liftedBy: string | null }>(
      `SELECT ${COLUMNS}, lifted_by AS "liftedBy" FROM octroi.blocks
       WHERE id::text = $1 AND ($2::text IS NULL OR coalesce(tenant, $2) = $2)`,
      [columnText(id), columnText(by.tenant)],
    );
    const refusal = (why: string) => new OctroiError("unknown_block", why);
    if (!found) throw refusal("no block has that id: `octroi block list` shows those in force");
    const { liftedBy, ...block } = found;
    if (block.expiresAt && block.expiresAt <= now) {
      const ended =
        liftedBy === null ? "this block has already expired" : `this block was already lifted by ${liftedBy}`;
      throw refusal(`${ended}, at ${block.expiresAt.toISOString()}`);
    }
    if (by.tenant !== undefined && block.tenant === null)
      throw refusal("this block is on every tenant, so one tenant's responder can't lift it");
    await tx.query("UPDATE octroi.blocks SET ends_at = $2, lifted_by = $3 WHERE id = $1", [
      id,
      now,
      actorName(by),
    ]);
    return {
      name: "block.lift",
      by,
      tenant: block.tenant ?? undefined,
      details: { ...block, expiresAt: now },
    };
  });
}

/** The blocks that were in force at any moment from `since` on. */
export function listBlocks(db: Queryable, since: number): Promise<Block[]> {
  return db.query(
    `SELECT ${COLUMNS} FROM octroi.blocks WHERE ends_at IS NULL OR ends_at > $1 ORDER BY id DESC`,
    [new Date(since)],
  );
}

export interface BlockList {
  /** Those that the caller may lift. */
  blocks: Block[];
  /** For a tenant's responder, those on every tenant. Their reasons may be about another one, so they are left out. */
  inherited?: Block[];
}

export async function blocksInForce(db: Queryable, by: Actor, now: number): Promise<BlockList> {
  const all = await listBlocks(db, now);
  if (by.tenant === undefined) return { blocks: all };
  return {
    blocks: all.filter(({ tenant }) => tenant === columnText(by.tenant)),
    inherited: all.filter(({ tenant }) => tenant === null).map((block) => ({ ...block, reason: "" })),
  };
}

/** A call that no manifest lists may be of any kind. */
export function stops(block: Block, facets: { [Name in keyof Facets]: string | null }): boolean {
  const value = block.field === "kind" ? (facets.kind ?? block.value) : facets[block.field];
  return value === block.value && (block.tenant === null || block.tenant === facets.tenant);
}

export interface Blocks extends Follower {
  find(facets: Facets, now: number): Block | undefined;
}

export function followBlocks(): Blocks {
  const byValue = new Map<string | undefined, Block[]>();
  return {
    async refresh(db) {
      // Those that have ended are kept too, in case the clock that ended them is set back.
      const blocks = await listBlocks(db, 0);
      byValue.clear();
      for (const block of blocks) byValue.set(block.value, [...(byValue.get(block.value) ?? []), block]);
    },
    find(facets, now) {
      if (byValue.size === 0) return undefined;
      const values = [...BLOCK_FIELDS.map((field) => facets[field]), ...(facets.kind ? [] : KINDS)];
      return values
        .flatMap((value) => byValue.get(value) ?? [])
        .find(
          (block) => stops(block, facets) && (block.expiresAt === null || block.expiresAt.getTime() > now),
        );
    },
  };
}
