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

/** With `once`, a block that the same caller already has in force for the same reason is returned, not added again. */
export async function addBlock(
  control: Control,
  by: Actor,
  wanted: z.infer<typeof newBlockSchema>,
  once = false,
): Promise<Block> {
  if (by.tenant !== undefined && (wanted.tenant ?? by.tenant) !== by.tenant) {
    throw new OctroiError("cross_tenant", "this token may block within its own tenant only");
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
    earlier = once
      ? (await listBlocks(tx, now)).find((other) => termsOf(other) === termsOf(block))
      : undefined;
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
    const [block] = await tx.query<Block>(
      `UPDATE octroi.blocks SET ends_at = $1
       WHERE id::text = $2 AND (ends_at IS NULL OR ends_at > $1) AND ($3::text IS NULL OR tenant = $3) RETURNING ${COLUMNS}`,
      [new Date(control.clock()), columnText(id), columnText(by.tenant)],
    );
    if (!block) throw new OctroiError("unknown_block", "no block that this token may lift has that id");
    return { name: "block.lift", by, tenant: block.tenant ?? undefined, details: block };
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
