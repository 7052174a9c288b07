import { sentence } from "../api.js";
import { type Content, fill, focusHeading, h } from "../dom.js";
import { button, form, type Tone } from "./controls.js";
import { callout } from "./layout.js";

const NOTICE_MS = 6000;

export interface Question {
  title: string;
  /** What will happen, and any fields to fill in. */
  content: Content;
  verb: string;
  tone: Tone;
  /** Resolves to a sentence that says what was done. If it rejects, the dialog stays and says why. */
  act: (values: Record<string, string>) => Promise<string>;
  after?: () => void;
}

/** Asks before a change. A required field has the focus, or else Cancel, so a stray Enter changes nothing. */
export function confirmThen({ title, content, verb, tone, act, after }: Question): void {
  const fault = h("div.slot");
  let busy = false;

  async function submit(values: Record<string, string>): Promise<void> {
    if (busy) return;
    busy = true;
    try {
      announce(await act(values));
      dialog.close();
      focusHeading();
      after?.();
    } catch (error) {
      const refusal = callout("error", "That did not succeed.", sentence(error));
      if (dialog.open) fill(fault, refusal);
      else announce(`That did not succeed. ${sentence(error)}`);
    }
    busy = false;
  }

  const cancel = button("Cancel", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title, close: () => dialog.remove() },
    form(
      "stack",
      (values) => void submit(values),
      h("h2", {}, title),
      content,
      fault,
      h("div.actions", {}, cancel, h(`button.${tone}`, {}, verb)),
    ),
  );
  document.querySelector("main")!.append(dialog);
  dialog.showModal();
  (dialog.querySelector<HTMLElement>("[required]") ?? cancel).focus();
}

function announce(text: string): void {
  const notice = h("p", {}, text);
  document.getElementById("notices")!.append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}
