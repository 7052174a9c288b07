import { statSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import type { Checkpoint } from "../../../audit/evidence/checkpoint.js";
import type { RecordFault } from "../../../audit/evidence/faults.js";
import type { Verification } from "../../../audit/evidence/verify.js";
import { type Output, print } from "../../output.js";
import { callService, serviceCommand } from "../../service.js";
import { withSpan } from "./options.js";

interface VerifyOptions extends Output {
  file?: string;
  checkpoints?: string;
  since?: string;
  until?: string;
}

export function addEvidenceCommands(audit: Command): void {
  const command = serviceCommand(
    audit,
    "verify",
    "Check that no row was edited, removed, inserted or reordered",
    "--checkpoints checkpoints.jsonl",
  );
  withSpan(command)
    .option("--file <export>", "verify this export with no service; its seals need OCTROI_AUDIT_KEY")
    .option("--checkpoints <file>", "also check the record against this output of `audit checkpoints`")
    .action(verify);

  serviceCommand(
    audit,
    "checkpoints",
    "Export signed checkpoints, to keep out of database administrators' reach",
    "-o checkpoints.jsonl",
  )
    .option("--since <when>", "only for the chains from then on")
    .option("-o, --output <file>", "add them to this file, in place of printing them")
    .action(async ({ since, output }: { since?: string; output?: string }) => {
      const { jsonLines } = await import("../../../audit/export/lines.js");
      const { checkpoints } = await callService<{ checkpoints: Checkpoint[] }>(
        "GET",
        "/v1/audit/checkpoints",
        { query: { since } },
      );
      if (!output) process.stdout.write(jsonLines(checkpoints));
      else if (!statSync(output, { throwIfNoEntry: false })?.size)
        await writeFile(output, jsonLines(checkpoints));
      else {
        await writeFile(`${output}.new`, jsonLines(await withSaved(output, checkpoints)));
        await rename(`${output}.new`, output);
      }
    });
}

/** A saved checkpoint that reaches further than the record now does is the proof that rows were cut off. */
async function withSaved(file: string, checkpoints: Checkpoint[]): Promise<Checkpoint[]> {
  const { farthestCheckpoints } = await import("../../../audit/evidence/checkpoint.js");
  const { readCheckpointsFile } = await import("../../../audit/evidence/verify-file.js");
  const farthest = farthestCheckpoints();
  for (const each of [...(await readCheckpointsFile(file)), ...checkpoints])
    farthest.add({ id: each.id, body: JSON.stringify(each) });
  return farthest.list();
}

async function verify({ json, file, checkpoints: checkpointsFile, ...span }: VerifyOptions): Promise<void> {
  const { readCheckpointsFile } = await import("../../../audit/evidence/verify-file.js");
  const checkpoints = checkpointsFile === undefined ? [] : await readCheckpointsFile(checkpointsFile);
  const verification = await (file === undefined
    ? callService<Verification>("POST", "/v1/audit/verify", { body: { ...span, checkpoints } })
    : verifyOffline(file, checkpoints, span));
  print({ json }, verification, () => describe(verification, file));
  if (!verification.intact) process.exitCode = 1;
}

async function verifyOffline(file: string, checkpoints: Checkpoint[], given: object): Promise<Verification> {
  const { spanOf } = await import("../../../audit/days.js");
  const { verifyFile } = await import("../../../audit/evidence/verify-file.js");
  const { auditKey, secretsInList } = await import("../../../audit/key.js");
  const { filtersSchema } = await import("../../../audit/search/filters.js");
  const { checked } = await import("../../../json/check.js");
  const secret = process.env.OCTROI_AUDIT_KEY?.trim();
  const key = secret ? auditKey(secret, secretsInList(process.env.OCTROI_FORMER_AUDIT_KEYS)) : undefined;
  return verifyFile(file, checkpoints, { key, span: spanOf(checked(filtersSchema, given), Date.now()) });
}

function describe(verification: Verification, file: string | undefined): string[] {
  const { intact, rows, from, to, removedPayloads, sealsChecked, faultCount, faults } = verification;
  const extent = `${rows} rows${from ? `, from ${from} to ${to}` : ""}`;
  const notes = [
    faultCount > faults.length && `… and ${faultCount - faults.length} more.`,
    removedPayloads > 0 && `${removedPayloads} payloads were removed by a recorded expiry or erasure.`,
    !sealsChecked &&
      "Seals were not checked, so a rewritten chain shows only against --checkpoints: set OCTROI_AUDIT_KEY.",
    file &&
      faults.some(({ code }) => code === "missing_chain" || code === "removed") &&
      "An export must hold whole days, with no other filter. If it holds only some, name them with --since and --until.",
  ];
  return [
    intact
      ? `The record is intact: ${extent}.`
      : `The record does not verify: ${faultCount} ${faultCount === 1 ? "fault" : "faults"} in ${extent}.`,
    ...faults.flatMap(describeFault),
    ...notes.filter((note) => typeof note === "string"),
  ];
}

function describeFault({ id, code, message, ...clues }: RecordFault, index: number): string[] {
  const facts = Object.entries(clues).filter(([, value]) => value !== undefined);
  return [
    `${id ? `${index === 0 ? "First bad row" : "Row"} ${id}: ` : ""}${message} (${code})`,
    ...(facts.length > 0 ? [`  ${facts.map((fact) => fact.join(" ")).join(", ")}`] : []),
  ];
}
