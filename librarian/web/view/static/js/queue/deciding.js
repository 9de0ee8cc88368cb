// Carries out what a sheet offers for a key. The choices and their words are the server's.

import { Refusal, call, view } from "../api.js";
import { guide } from "../commands.js";
import { confirm, pick } from "../dialogs.js";
import { h } from "../dom.js";
import { editMemory, reword } from "../editor.js";
import { fileDiffs } from "../parts.js";
import * as rest from "../rest.js";
import { counted } from "../words.js";
import { changesSince, did, inBatches, refused, say, skipped, write } from "../workspace.js";

const NEW_MEMORY = "{new}";

const option = ({ name, words, key, offer }) => ({
  key,
  value: offer,
  label: [name && h("span.quiet", `${name} `), words.map(({ text, changed }) => h(changed ? "mark" : "span", text))],
});

/** A method gives true if the cursor should move on. */
export class Decider {
  constructor(agenda) {
    this.agenda = agenda;
  }

  async carryOut(offer, row) {
    const { kind, text, editing } = offer;
    const { id } = row;
    switch (kind) {
      case "adjust":
        this.agenda.choices.set(id, offer.choice);
        return say(guide(offer.advice));
      case "pick":
      case "decide": {
        const picked = await pick(text, offer.options.map(option), { accepts: kind === "decide" });
        return picked && this.carryOut(picked, row);
      }
      case "accept":
        return this.#decide("accepted", id, text, () => rest.accept(id, offer.choice));
      case "reject":
        return this.#decide("rejected", id, text, () => rest.reject(id));
      case "reword":
        return reword(editing, "Accept", (typed) => this.#decide("accepted", id, text, () => rest.accept(id, { text: typed })));
      case "edit":
        return editMemory(await rest.memory(editing.memory), editing, id);
      case "skip":
        return did({ verb: "skipped", what: id, proposal: id }, text);
      case "snooze":
      case "wake":
        return this.#snooze(row, kind === "wake", text);
      case "accept_group":
        return this.acceptTogether(offer.ids, text);
      case "reject_group":
        return this.#many("rejected", rest.rejectEach, offer.ids, text);
      default:
        return say(guide(offer.advice));
    }
  }

  async #decide(verb, id, note, request) {
    const step = { verb, what: id, proposal: id };
    const { changes } = await write(step, request, await changesSince((change) => change.proposal === id));
    this.agenda.choices.delete(id);
    return did({ ...step, changes }, note.replace(NEW_MEMORY, changes[0].memories[0]));
  }

  async #snooze({ id, snoozed_until: snoozeWas }, wake, note) {
    const step = { verb: wake ? "woken" : "snoozed", what: id, proposal: id, snoozeWas };
    const check = async () => (await view("queue/rows", { id }))[0].snoozed_until !== snoozeWas && [];
    await write(step, async () => void (await rest.snooze(id, wake ? 0 : undefined)), check);
    return did(step, note);
  }

  /** A group, which `shared` describes, or else all that is listed. What edits a file shows its whole diff first. */
  async acceptTogether(wanted, shared = "") {
    const choices = Object.fromEntries(this.agenda.choices);
    const { ids, title, sentences, files } = await call("POST", "view/queue/batch", { ids: wanted, choices, skipped: shared ? [] : [...skipped()] });
    if (!ids.length) return say(sentences.join(" "));
    const ask = !shared || files.length > 0 || ids.length < wanted.length;
    if (ask && !(await confirm(title, [[sentences.join(" "), guide(" One <undo> undoes them all.")]], "Accept", fileDiffs(files)))) return false;
    return this.#many("accepted", this.#acceptEach, ids, shared);
  }

  /** Each as its sheet showed it: an adjusted one with its adjustments. */
  #acceptEach = async (ids) => {
    const { choices } = this.agenda;
    const plain = ids.filter((id) => !choices.has(id));
    const outcome = plain.length ? await rest.acceptEach(plain) : { changes: [], refused: [] };
    for (const id of ids.filter((each) => choices.has(each))) {
      try {
        outcome.changes.push(...(await rest.accept(id, choices.get(id))).changes);
        choices.delete(id);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        outcome.refused.push(error);
      }
    }
    return outcome;
  };

  async #many(verb, job, ids, shared) {
    const step = (count) => ({ verb, what: counted(count, "proposal") + shared, proposal: ids[0] });
    const wanted = new Set(ids);
    const request = () => inBatches(`Deciding ${counted(ids.length, "proposal")}`, job, ids);
    const outcome = await write(step(ids.length), request, await changesSince((change) => wanted.has(change.proposal)));
    const { changes } = outcome;
    if (changes.length) did({ ...step(changes.length), changes });
    refused(outcome);
    return changes.length > 0;
  }
}
