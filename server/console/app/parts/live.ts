// Data that loads, may fail, and keeps itself up to date.
import { useEffect, useRef, useState } from "preact/hooks";
import { sentence } from "../api.js";
import { type Content, focusHeading, h, tag } from "../dom.js";
import { button } from "./controls.js";
import { callout } from "./layout.js";

export interface Live<Data> {
  data?: Data;
  /** Why the latest load failed. `data` is then the last that was loaded. */
  failure?: string;
  refresh: () => void;
}

/** Loads again every `everyMs`, for as long as `mayChange` says so of the data. */
export function useLive<Data>(
  load: () => Promise<Data>,
  everyMs?: number,
  mayChange: (data: Data) => boolean = () => true,
): Live<Data> {
  const [state, setState] = useState<{ data?: Data; json?: string; failure?: string }>({});
  const [round, setRound] = useState(0);
  const latest = useRef(load);
  latest.current = load;

  useEffect(() => {
    let [timer, stopped] = [0, false];
    async function run(): Promise<void> {
      let again = true;
      try {
        const data = await latest.current();
        if (stopped) return;
        const json = JSON.stringify(data);
        setState((old) => (old.json === json && !old.failure ? old : { data, json }));
        again = mayChange(data);
      } catch (error) {
        if (stopped) return;
        setState((old) => ({ ...old, failure: sentence(error) }));
      }
      if (again && everyMs !== undefined) timer = window.setTimeout(whenVisible, everyMs);
    }
    function whenVisible(): void {
      if (stopped) return;
      if (document.hidden) document.addEventListener("visibilitychange", whenVisible, { once: true });
      else void run();
    }
    void run();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [round]);

  return { data: state.data, failure: state.failure, refresh: () => setRound((n) => n + 1) };
}

export function loaded<Data>({ data, failure, refresh }: Live<Data>, draw: (data: Data) => Content): Content {
  const retry = button("Try again", () => {
    focusHeading();
    refresh();
  });
  const title = data === undefined ? "This could not be loaded." : "What you see may be out of date.";
  const status = failure
    ? callout("error", title, failure, retry)
    : data === undefined && h("div.loading", { role: "status" }, "Loading…");
  return tag("div.stack", status, data !== undefined && h("div.stack", { key: "data" }, draw(data)));
}
