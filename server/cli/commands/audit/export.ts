import { createWriteStream } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import type { FeedPage } from "../../../audit/export/feed.js";
import { messageOf } from "../../../errors.js";
import type { Output } from "../../output.js";
import { callService, requestService, serviceCommand } from "../../service.js";
import { appendPage } from "./feed-output.js";
import { withFilters } from "./options.js";

interface ExportOptions extends Output {
  output?: string;
  follow?: boolean;
  cursor?: string;
  since?: string;
  format?: string;
  payloads?: boolean;
}

const POLL_MS = 500;

export function addExportCommand(audit: Command): void {
  const command = serviceCommand(
    audit,
    "export",
    "Write the record as JSON Lines, or its decisions as CSV or OCSF events",
    "--format csv --since 30d -o decisions.csv",
  );
  withFilters(command)
    .addOption(new Option("--format <format>", "(default: jsonl)").choices(["jsonl", "csv", "ocsf"]))
    .option("--payloads", "put arguments and results in OCSF events")
    .option("-o, --output <file>", "write here, not to standard output; a feed is appended")
    .option("--follow", "go on writing rows as they are committed")
    .option("--cursor <file>", "resume from the position in this file, and keep it up to date")
    .action(({ json, ...options }: ExportOptions) => {
      if (json && options.format === "csv") throw new Error("give either --json or --format csv");
      process.stdout.on("error", leaveQuietly);
      return options.follow || options.cursor ? feed(options) : download(options);
    });
}

/** Whether the error means that a reader such as `head` closed the pipe. */
function leaveQuietly(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
  process.exit();
}

async function download({ output, ...query }: ExportOptions): Promise<void> {
  const body = await requestService("GET", "/v1/audit/export", { query });
  await pipeline(body, output ? createWriteStream(output, { mode: 0o600 }) : process.stdout).catch(
    (error: unknown) => {
      throw new Error(`the export is incomplete: ${messageOf(error)}`);
    },
  );
}

/** The cursor is saved after its rows, so a crash can repeat a page but never lose one. */
async function feed(options: ExportOptions): Promise<void> {
  const { output, follow, cursor: file, since, format, payloads, ...filters } = options;
  const [filter] = format === "csv" ? ["format csv"] : Object.keys(filters);
  if (filter) throw new Error(`--follow and --cursor write every row as JSON Lines: leave out --${filter}`);
  const { jsonLines } = await import("../../../audit/export/lines.js");
  let stopped = false;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (stopped = true));
  const ask = (cursor: string | undefined): Promise<FeedPage> =>
    callService("POST", "/v1/audit/feed", { body: { cursor, since, format, payloads } });

  let page = await ask(file && (await readCursor(file)));
  for (;;) {
    const { rows, cursor, more } = page;
    const save = async (): Promise<void> => void (file && (await saveCursor(file, cursor)));
    if (rows.length > 0) await appendPage(output, jsonLines(rows), save);
    else if (!follow) await save();
    if (!more && follow) await sleep(POLL_MS);
    if (stopped || !(more || follow)) return;
    // `--follow` keeps retrying while the service restarts.
    page = await ask(cursor).catch((error: unknown) => {
      if (!follow) throw error;
      console.error(`octroi: ${messageOf(error)}; trying again`);
      return { rows: [], cursor, more: false };
    });
  }
}

async function readCursor(file: string): Promise<string | undefined> {
  try {
    return (await readFile(file, "utf8")).trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

async function saveCursor(file: string, cursor: string): Promise<void> {
  await writeFile(`${file}.new`, `${cursor}\n`, { flush: true });
  await rename(`${file}.new`, file);
}
