// What the tabs share: the message line, and the journal of this visit's steps, which `u` walks back.

import { Refusal, Unreachable } from "./api.js";
import { guide } from "./commands.js";
import { ask } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import * as rest from "./rest.js";
import { capital, figure } from "./words.js";

const BATCH = 50; // decisions in one request

/** Each is `{verb, what, changes?, proposal?, snoozeWas?}`: one key's worth. */
const steps = [];

export const say = (...parts) => void fill(byId("message"), h("span", parts));

export function complaint(error) {
  if (!(error instanceof Refusal || error instanceof Unreachable)) throw error;
  return [h("strong.bad", capital(error.message)), error.hint && [" ", h("span.quiet", `Hint: ${error.hint}`)]];
}

export function did(step, note) {
  steps.push({ changes: [], ...step });
  say(h("strong.good", `${capital(step.verb)} ${step.what}.`), " ", note, " ", h("span.quiet", guide("<undo> undoes.")));
}

/** Report the first refusal, after the message about what did go through. */
export function refused({ changes, refused: errors }) {
  if (!errors.length) return;
  const lead = changes.length ? [...byId("message").childNodes, ` ${figure(errors.length)} refused: `] : [];
  say(lead, complaint(errors[0]));
}

export const canUndo = () => steps.length > 0;
export const skipped = () => new Set(steps.filter(({ verb }) => verb === "skipped").map((step) => step.proposal));

/** Such as "12 accepted, 3 rejected". A skip decides nothing, so it is not counted. */
export function tally() {
  const counts = new Map();
  for (const { verb, changes } of steps) {
    if (verb !== "skipped") counts.set(verb, (counts.get(verb) ?? 0) + (changes.length || 1));
  }
  return [...counts].map(([verb, count]) => `${figure(count)} ${verb}`).join(", ");
}

/** Run `job` over the ids. Many go behind a progress bar that can be stopped; what was done stays done. */
export async function inBatches(title, job, ids) {
  if (ids.length <= BATCH) return job(ids);
  const total = { changes: [], refused: [] };
  const bar = h("progress", { max: ids.length, value: 0, "aria-label": title });
  let stopped = false;
  let close;
  const stop = () => (stopped = true);
  ask(title, (answer) => {
    close = answer;
    return { body: [bar, h("div.buttons", h("button", { onclick: stop }, h("kbd", "esc"), "Stop"))], escape: stop };
  });
  try {
    for (let at = 0; at < ids.length && !stopped; at += BATCH) {
      const outcome = await job(ids.slice(at, at + BATCH));
      total.changes.push(...outcome.changes);
      total.refused.push(...outcome.refused);
      bar.value = at + BATCH;
    }
  } catch (error) {
    total.refused.push(error);
  }
  close();
  return total;
}

/** Gives the step that was undone. It stays in the journal if the server could not be reached. */
export async function undo() {
  const step = steps.at(-1);
  if (!step) return say(guide("Nothing is left to undo. Tab <history> rolls back what was done before."));
  let outcome = { changes: [], refused: [] };
  try {
    if ("snoozeWas" in step) await rest.snoozeUntil(step.proposal, step.snoozeWas);
    else if (step.changes.length) outcome = await inBatches("Undoing", rest.rollBackEach, step.changes.toReversed());
  } catch (error) {
    if (!error.lasting) throw error;
    outcome.refused.push(error);
  }
  const reversed = new Set(outcome.changes.flatMap((change) => change.undoes));
  const left = step.changes.filter((id) => !reversed.has(id));
  steps.pop();
  // What a stop or an outage left can be tried again. A refusal would only bar the steps before it.
  if (left.length && !outcome.refused.at(-1)?.lasting) steps.push({ ...step, changes: left });
  const share = left.length ? ` (${figure(reversed.size)} of ${figure(step.changes.length)})` : "";
  say(h("strong.good", `Undone${share}: ${step.verb} ${step.what}.`));
  refused(outcome);
  return step;
}
