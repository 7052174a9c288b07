// One finding of a diff.
import type { Call } from "../../call.js";
import { isoTime } from "../../time/clock.js";
import type { Sample } from "../sample.js";
import type { Verdict } from "./verdict.js";

export interface Change {
  /** The tool and the roles, a key of the settings or a file. */
  about: string;
  what: string;
  /** A call that shows it. Absent for what can't be judged, and for a key that holds for every call. */
  example?: Example;
}

export interface Example {
  call: Call;
  time: string;
  labels?: string[];
  /** The call in short. */
  text: string;
  /** The effect under each version, or the reason's code for a deny. */
  before: string;
  after: string;
}

export function exampleOf({ call, facts }: Sample, before: Verdict, after: Verdict, now: number): Example {
  const { subject, action, resource, environment: { cwd, sandbox } = {} } = call;
  const time = isoTime(facts.now);
  const text = [
    `${subject.id} calls ${action.name} ${JSON.stringify(action.arguments)}`,
    cwd && `in ${cwd}`,
    sandbox && "in a sandbox",
    action.pin && `with the pin ${action.pin}`,
    resource && `on ${resource.sensitivity} data`,
    facts.labels && `with the labels ${facts.labels.join(" and ")}`,
    facts.now !== now && `at ${time}`,
  ];
  const answerOf = ({ effect, reasons }: Verdict) => (effect === "deny" ? reasons[0].code : effect);
  const answers = { before: answerOf(before), after: answerOf(after) };
  return { call, time, labels: facts.labels, text: text.filter(Boolean).join(", "), ...answers };
}
