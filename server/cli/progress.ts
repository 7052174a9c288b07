import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { ReportEvent } from "../audit/pages.js";

const BAR_WIDTH = 30;

/** Reads a long answer to its report. On a terminal it shows the progress meanwhile. */
export async function readReport<Report>(response: Readable): Promise<Report> {
  try {
    for await (const line of createInterface(response)) {
      const event = JSON.parse(line) as ReportEvent<Report>;
      if ("report" in event) return event.report;
      const { done, total } = event.progress;
      const bar = "#".repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, ".");
      showOnTerminal(`[${bar}] ${done} of ${total}`);
    }
    throw new Error("the service stopped before it was done");
  } finally {
    showOnTerminal("");
  }
}

function showOnTerminal(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
}
