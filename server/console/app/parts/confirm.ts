// Asking before a change, and saying truthfully what came of it.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { NoAnswer, sentence } from "../api.js";
import { type Content, focusHeading, group, h, tag, use } from "../dom.js";
import { form, type Tone, type Values } from "./controls.js";
import { callout } from "./layout.js";

const NOTICE_MS = 6000;

export interface Question {
  title: string;
  /** What will happen, and any fields to fill in. */
  content: Content;
  verb: string;
  tone: Tone;
  /** Sending it twice must do no more than sending it once. If it rejects, the dialog stays and says why. */
  act: (values: Values) => Promise<unknown>;
  /** Looks whether the change is in effect, when its answer was lost. If something else came first, it says what. */
  isDone: (values: Values) => Promise<boolean | string>;
  /** A sentence that says what was done. */
  done: string;
  /** Called after each attempt, whatever came of it, with whether it is done. */
  after?: (done: boolean) => void;
}

let ask: (question: Question) => void;
let announce: (text: string) => void;

export function confirmThen(question: Question): void {
  ask(question);
}

/** Where the page's one dialog appears. */
export function Dialogs(): VNode {
  const [question, setQuestion] = useState<Question | undefined>(undefined);
  ask = setQuestion;
  return group(question && use(Dialog, { question, onClose: () => setQuestion(undefined) }));
}

export function Notices(): VNode {
  const [notices, setNotices] = useState<string[]>([]);
  announce = (text) => {
    setNotices((old) => [...old, text]);
    setTimeout(() => setNotices((old) => old.slice(1)), NOTICE_MS);
  };
  return group(notices.map((text) => tag("p", text)));
}

/** Resolves to nothing if the change was made, and otherwise to what is known. */
async function attempt(
  { act, isDone }: Question,
  values: Values,
): Promise<[title: string, text: string] | undefined> {
  try {
    return void (await act(values));
  } catch (error) {
    if (!(error instanceof NoAnswer)) return ["That did not succeed.", sentence(error)];
    const done = await isDone(values).catch(() => undefined);
    if (typeof done === "string") return ["That did not succeed.", done];
    if (done) return undefined;
    const title =
      done === false ? "That has not taken effect so far." : "It is not known whether that took effect.";
    return [title, `${sentence(error)} It is safe to try again.`];
  }
}

function Dialog({ question, onClose }: { question: Question; onClose: () => void }): VNode {
  const { title, content, verb, tone, done, after } = question;
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState<[string, string] | undefined>(undefined);

  // A required field has the focus, or else Cancel, so a stray Enter changes nothing.
  useLayoutEffect(() => {
    dialog.current!.showModal();
    dialog.current!.querySelector<HTMLElement>("[required], .cancel")!.focus();
    // A long question is read from its start, wherever the focus is.
    dialog.current!.scrollTop = 0;
  }, []);

  async function submit(values: Values): Promise<void> {
    if (busy) return;
    setBusy(true);
    setFault(undefined);
    const failure = await attempt(question, values);
    if (failure && dialog.current?.open) {
      setBusy(false);
      setFault(failure);
    } else {
      announce(failure?.join(" ") ?? done);
      dialog.current?.close();
      focusHeading();
    }
    after?.(!failure);
  }

  // A change that is on its way can't be called back, so nothing offers to.
  const disabled = { "aria-disabled": String(busy) };
  const cancel = (): unknown => busy || dialog.current!.close();
  return h(
    "dialog",
    { ref: dialog, "aria-label": title, closedby: busy ? "none" : "closerequest", onClose },
    form(
      "stack",
      (values) => void submit(values),
      tag("h2", title),
      content,
      fault && callout("error", ...fault),
      tag(
        "div.actions",
        busy && h("span.faint", { role: "status" }, "Working…"),
        h("button.plain.cancel", { type: "button", onClick: cancel, ...disabled }, "Cancel"),
        h(`button.${tone}`, disabled, verb),
      ),
    ),
  );
}
