// What the tabs share: the message line, and the journal of this visit's steps, which `u` walks back.

import { Refusal, Unreachable } from "./api.js";
import { guide } from "./commands.js";
import { ask } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import * as rest from "./rest.js";
import { capital, figure, idNumber } from "./words.js";

const BATCH = 50; // decisions in one request
const LOG_PAGE = 100;

/** Each is `{verb, what, changes?, proposal?, snoozeWas?}`: one key's worth. One whose reply was lost has a `check`. */
const steps = [];

export const say = (...parts) => void fill(byId("message"), h("span", parts));

export function complaint(error) {
  if (!(error instanceof Refusal || error instanceof Unreachable)) throw error;
  return [h("strong.bad", capital(error.message)), error.hint && [" ", h("span.quiet", `Hint: ${error.hint}`)]];
}

export function did(step, note) {
  steps.push({ changes: [], ...step });
  sayDone(step, note);
  return true;
}

function sayDone({ verb, what }, note) {
  say(h("strong.good", `${capital(verb)} ${what}.`), " ", note, " ", h("span.quiet", guide("<undo> undoes.")));
}

/** A check for `write`. It gives this operator's changes from now on that `isOwn` picks, or false if there is none. */
export async function changesSince(isOwn) {
  const [latest] = await rest.changes(0, 1);
  const isNew = ({ id }) => !latest || idNumber(id) > idNumber(latest.id);
  return async () => {
    const { actor } = await rest.whoAmI();
    const found = new Map(); // by id, since a change that arrives meanwhile shifts the pages
    for (let offset = 0, page = null; !page || page.length === LOG_PAGE; offset += LOG_PAGE) {
      page = (await rest.changes(offset, LOG_PAGE)).filter(isNew);
      for (const change of page) found.set(change.id, change);
    }
    const known = new Set(steps.flatMap((step) => step.changes.map(({ id }) => id)));
    const own = [...found.values()].filter((change) => change.actor === actor && !known.has(change.id) && isOwn(change));
    return own.length > 0 && own.reverse();
  };
}

/**
 * Make a request, and give its outcome. If the reply is lost, `check()` asks the server what became of it. While that
 * is not known, the step stays in the journal, so that `u` cannot reach past it to the decision before.
 */
export async function write(step, request, check) {
  await resolveDoubts();
  const retried = steps.findIndex((each) => each.check && each.what === step?.what);
  if (retried >= 0) steps.splice(retried, 1);
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    const changes = await check().catch(() => false);
    if (changes) return { changes, refused: [] };
    if (!step) throw error;
    steps.push({ ...step, changes: [], check });
    throw new Unreachable(`the server does not answer, so ${step.what} may or may not have been ${step.verb}.`);
  }
}

/** Ask again about the steps whose replies were lost. */
export async function resolveDoubts() {
  for (const step of steps.filter(({ check }) => check)) {
    const changes = await step.check();
    if (changes) sayDone(Object.assign(step, { changes, check: null }), "Its reply had been lost.");
  }
}

/** Report the first refusal, after the message about what did go through. */
export function refused({ changes, refused: errors }) {
  if (!errors.length) return;
  const lead = changes.length ? [...byId("message").childNodes, ` ${figure(errors.length)} refused: `] : [];
  say(lead, complaint(errors[0]));
}

/** After a restore, the ids in the journal may be those of other changes. */
export const forgetSteps = () => void steps.splice(0);

export const canUndo = () => steps.length > 0;
export const skipped = () => new Set(steps.filter(({ verb }) => verb === "skipped").map((step) => step.proposal));

/** Such as "12 accepted, 3 rejected". A skip decides nothing, so it is not counted. */
export function tally() {
  const counts = new Map();
  for (const { verb, changes, check } of steps) {
    if (verb !== "skipped" && !check) counts.set(verb, (counts.get(verb) ?? 0) + (changes.length || 1));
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
    if (!(error instanceof Refusal)) throw error;
    total.refused.push(error);
  } finally {
    close();
  }
  return total;
}

/** Gives the step that was undone. It stays in the journal if the server could not be reached. */
export async function undo() {
  const step = steps.at(-1);
  if (!step) return say(guide("Nothing is left to undo. Tab <history> rolls back what was done before."));
  await resolveDoubts();
  if (step.check) {
    steps.pop();
    return say(`Nothing to undo: ${step.what} was not ${step.verb}, since the request never arrived.`);
  }
  const ids = step.changes.map(({ id }) => id).reverse();
  let outcome = { changes: [], refused: [] };
  try {
    if ("snoozeWas" in step) await rest.snoozeUntil(step.proposal, step.snoozeWas);
    else if (ids.length) {
      const check = await changesSince(({ undoes }) => undoes.some((id) => ids.includes(id)));
      outcome = await write(null, () => inBatches("Undoing", rest.rollBackEach, ids), check);
    }
  } catch (error) {
    if (!error.lasting) throw error;
    outcome.refused.push(error);
  }
  const reversed = new Set(outcome.changes.flatMap((change) => change.undoes));
  const left = step.changes.filter(({ id }) => !reversed.has(id));
  steps.pop();
  // What a stop or an outage left can be tried again. A refusal would only bar the steps before it.
  if (left.length && !outcome.refused.at(-1)?.lasting) steps.push({ ...step, changes: left });
  const share = left.length ? ` (${figure(reversed.size)} of ${figure(step.changes.length)})` : "";
  say(h("strong.good", `Undone${share}: ${step.verb} ${step.what}.`));
  refused(outcome);
  return step;
}
