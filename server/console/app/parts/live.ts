// A part of a page that loads, may fail, and keeps itself up to date.
import { sentence } from "../api.js";
import { type Content, fill, focusHeading, h } from "../dom.js";
import { button } from "./controls.js";
import { callout } from "./layout.js";

export interface Source<Data> {
  load: () => Promise<Data>;
  show: (data: Data) => void;
  /** The pause between loads. Without it, the part loads once. */
  everyMs?: number;
}

export interface Live {
  element: HTMLElement;
  refresh: () => void;
}

export function live<Data>(signal: AbortSignal, source: Source<Data>, ...content: Content[]): Live {
  const status = h("div.slot", {}, h("div.loading", { role: "status" }, "Loading…"));
  const body = h("div.stack", { hidden: true }, content);
  let timer: number | undefined;
  let latest = 0;
  let failure: string | undefined;

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const attempt = ++latest;
    try {
      const data = await source.load();
      if (attempt !== latest || signal.aborted) return;
      source.show(data);
      body.hidden = false;
      failure = undefined;
      fill(status);
    } catch (error) {
      if (attempt !== latest || signal.aborted) return;
      report(sentence(error));
    }
    schedule();
  }

  function schedule(): void {
    if (source.everyMs === undefined) return;
    timer = window.setTimeout(() => (document.hidden ? schedule() : void refresh()), source.everyMs);
  }

  function report(cause: string): void {
    if (cause === failure) return;
    failure = cause;
    const retry = button("Try again", () => {
      focusHeading();
      void refresh();
    });
    const title = body.hidden ? "This could not be loaded." : "What you see may be out of date.";
    fill(status, callout("error", title, cause, retry));
  }

  signal.addEventListener("abort", () => clearTimeout(timer));
  void refresh();
  return { element: h("div.stack", {}, status, body), refresh: () => void refresh() };
}
