// The keys that decide a proposal, a group, or all that is listed. Each is given a pending proposal's sheet.

import { view } from "../api.js";
import { guide } from "../commands.js";
import { did, inBatches, refused, say, skipped } from "../desk.js";
import { confirm, pick } from "../dialogs.js";
import { h } from "../dom.js";
import { editMemory, reword } from "../editor.js";
import * as rest from "../rest.js";
import { clipped, counted, day, figure, memories } from "../words.js";

export const ACTIONS = ["merge", "supersede", "resolve", "archive", "add", "notice", "edit"]; // in the terminal's order
const BOTH = "both";
const NO_OTHER = {
  archive: "There is no other one here. <reject> keeps this memory.",
  add: "There is no other one here. <reject> declines this memory.",
  notice: "A notice retires neither line. <edit> edits one.",
  edit: "There is no other one here. <reject> keeps the line as it is.",
};

const option = ({ card }) => ({
  value: card.memory.id,
  label: [
    h("span.quiet", `${card.memory.id} · ${card.said} `),
    card.words.slice(0, 20).map(({ text, changed }) => h(changed ? "mark" : "span", text.slice(0, 200))),
  ],
});

/** A method gives true if the cursor should move on. */
export class Decider {
  constructor(agenda) {
    this.agenda = agenda;
  }

  async accept(sheet) {
    if (sheet.edit) return this.#fix(sheet);
    const choice = this.agenda.choice(sheet.row.id);
    if (sheet.row.action === "resolve" && !choice.keep) return this.#whichHolds(sheet, choice);
    if (!sheet.effect.needs_edit) return this.#accept(sheet, choice);
    const memory = await rest.memory(sheet.effect.needs_edit);
    return editMemory(memory, { proposal: sheet.row.id, why: sheet.effect.obstacle });
  }

  /** With no fix, the editor opens: accepting never removes a line. */
  async #fix(sheet) {
    const { row, edit } = sheet;
    if (edit.has_fix) return this.#settled(row, await rest.accept(row.id, {}), edit.done.fixed);
    return edit.wrong.some(([, changed]) => changed) ? this.#rewrite(sheet) : say(guide(edit.advice));
  }

  async #rewrite({ row, edit }) {
    const save = (text) => rest.accept(row.id, { text });
    const note = `${edit.proof}. ${edit.editing}`;
    const change = await reword(`Edit ${edit.short_place}`, edit.draft, note, "Accept", save, edit.selection);
    return change && this.#settled(row, change, edit.done.rewritten);
  }

  async remove({ row, edit }) {
    if (!edit) return say("Only a line that the repository disproves can be removed here.");
    if (edit.has_fix) return say(guide(edit.advice)); // the diff on the screen is the fix's
    return this.#settled(row, await rest.accept(row.id, { remove: true }), edit.done.removed);
  }

  #settled({ id }, change, note) {
    did({ verb: "accepted", what: id, changes: [change.id], proposal: id }, note);
    return true;
  }

  async #whichHolds(sheet, choice) {
    const rivals = sheet.members.filter(({ fate }) => fate !== "left out").map(option);
    const both = { key: "b", value: BOTH, label: rivals.length === 2 ? "Keep both: each is true" : "Keep them all" };
    const keep = await pick("Which one holds?", [...rivals, both], { accepts: true });
    return keep && this.#keep(sheet, { ...choice, keep });
  }

  /** A file is edited only once its diff has been on the screen. */
  #keep(sheet, choice) {
    const inFile = sheet.members.some(({ card }) => card.memory.tracking);
    return choice.keep !== BOTH && inFile ? this.#adjust(sheet, choice) : this.#accept(sheet, choice);
  }

  async #accept(sheet, choice) {
    return this.#accepted(sheet, choice, await rest.accept(sheet.row.id, choice));
  }

  #accepted({ row, keep: proposed, effect }, choice, change) {
    const keep = choice.keep ?? proposed;
    const retired = change.memories.filter((id) => id !== keep);
    const named = retired.length <= 3 ? retired.join(", ") : memories(retired.length);
    let note = keep ? `Kept ${keep}${retired.length ? `, retired ${named}` : ""}` : `Archived ${named}`;
    if (row.action === "add") note = `Added ${named}`;
    if (row.action === "notice") note = "Both lines stay";
    if (keep !== BOTH && effect.files.length) note += `. Edited ${effect.files.map(({ path }) => path).join(", ")}`;
    this.agenda.choices.delete(row.id);
    did({ verb: "accepted", what: row.id, changes: [change.id], proposal: row.id }, `${note}.`);
    return true;
  }

  async reject({ row: { id } }) {
    const change = await rest.reject(id);
    did({ verb: "rejected", what: id, changes: [change.id], proposal: id }, "No memory changed, and it will not be asked again.");
    return true;
  }

  skip({ row: { id } }) {
    did({ verb: "skipped", what: id, proposal: id }, "It stays in the queue.");
    return true;
  }

  async snooze({ row: { id, snoozed_until: snoozeWas } }) {
    const step = { what: id, proposal: id, snoozeWas };
    const until = await rest.snooze(id, snoozeWas ? 0 : undefined);
    if (snoozeWas) did({ verb: "woken", ...step }, "It is back in the queue.");
    else did({ verb: "snoozed", ...step }, `Back on ${day(until)}.`);
    return true;
  }

  async other(sheet) {
    const { row, members } = sheet;
    const choice = this.agenda.choice(row.id);
    if (row.action in NO_OTHER) return say(guide(NO_OTHER[row.action]));
    if (row.action === "resolve") return this.#whichHolds(sheet, choice);
    if (sheet.size === 2) {
      return this.#keep(sheet, { keep: members.find(({ fate }) => fate !== "keep").card.memory.id, drop: [] });
    }
    const keep = await pick("Which one survives?", members.map(option));
    return keep && this.#adjust(sheet, { keep, drop: choice.drop.filter((id) => id !== keep) });
  }

  async leaveOut(sheet) {
    if (sheet.size <= sheet.fewest) return say(guide("Only a chain has members to spare. <reject> leaves this one alone."));
    const id = await pick("Leave out, or put back, which one?", sheet.members.map(option));
    if (!id) return false;
    const { keep, drop: was } = this.agenda.choice(sheet.row.id);
    const drop = was.includes(id) ? was.filter((each) => each !== id) : [...was, id];
    if (id === sheet.keep) return say(guide(`${id} is the survivor. Pick another with <other> first.`));
    if (sheet.size - drop.length < sheet.fewest) return say(guide("That would leave nothing to do. <reject> leaves them all alone."));
    return this.#adjust(sheet, { keep, drop });
  }

  #adjust({ row }, choice) {
    this.agenda.choices.set(row.id, choice);
    say(guide("Nothing has changed yet. Press <accept> to accept it as shown."));
  }

  async edit(sheet) {
    if (sheet.edit) return this.#rewrite(sheet);
    const { row, members } = sheet;
    const all = members.map(({ card }) => card.memory);
    if (row.action === "add") {
      const save = (text) => rest.accept(row.id, { text });
      const change = await reword(`Reword ${row.id}`, all[0].text, "Saving adds the memory.", "Accept", save);
      return change && this.#accepted(sheet, {}, change);
    }
    const id = all.length === 1 ? all[0].id : await pick("Edit which one?", members.map(option));
    return id && editMemory(all.find((memory) => memory.id === id), { proposal: row.id });
  }

  acceptGroup(sheet) {
    return sheet.peers.length ? this.#group(sheet, "accepted", this.#acceptEach) : this.accept(sheet);
  }

  rejectGroup(sheet) {
    return sheet.peers.length ? this.#group(sheet, "rejected", rest.rejectEach) : this.reject(sheet);
  }

  async #group({ row, group }, verb, job) {
    return this.#many(verb, job, await view(`proposals/${row.id}/group`), ` for ${clipped(group, 40)}`);
  }

  async acceptAll() {
    const { agenda } = this;
    const passed = skipped();
    const listed = new Set(agenda.waiting);
    const kinds = ACTIONS.filter((action) => [action, undefined].includes(agenda.where.action));
    const found = await Promise.all(kinds.map((action) => view("queue", { ...agenda.where, action })));
    const contested = new Set(found[kinds.indexOf("resolve")]?.filter((id) => listed.has(id)));
    const open = new Set((await view("queue/choices", agenda.where)).filter((id) => listed.has(id)));
    const ids = agenda.waiting.filter((id) => !open.has(id) && !passed.has(id));
    const left = { contested: contested.size, unfixed: open.size - contested.size, skipped: listed.size - open.size - ids.length };
    const spared = Object.entries(left)
      .filter(([, count]) => count)
      .map(([kind, count]) => `${counted(count, `${kind} proposal`)} left for you.`);
    if (!ids.length) return say(["Nothing listed can be accepted in one go.", ...spared].join(" "));
    const wanted = new Set(ids);
    const counts = kinds
      .map((action, at) => [found[at].filter((id) => wanted.has(id)).length, action.replace("notice", "acknowledge")])
      .filter(([count]) => count)
      .map(([count, verb]) => `${figure(count)} to ${verb}`);
    const sentences = [`${counts.join(", ")}.`, ...spared, guide("One <undo> undoes them all.")];
    const sure = await confirm(`Accept ${counted(ids.length, "proposal")}?`, sentences, "Accept");
    return sure && this.#many("accepted", this.#acceptEach, ids);
  }

  /** Each as its sheet showed it: an adjusted one with its adjustments. */
  #acceptEach = async (ids) => {
    const { choices } = this.agenda;
    const plain = ids.filter((id) => !choices.has(id));
    const outcome = plain.length ? await rest.acceptEach(plain) : { changes: [], refused: [] };
    for (const id of ids.filter((each) => choices.has(each))) {
      try {
        outcome.changes.push(await rest.accept(id, choices.get(id)));
        choices.delete(id);
      } catch (error) {
        outcome.refused.push(error);
      }
    }
    return outcome;
  };

  async #many(verb, job, ids, why = "") {
    const outcome = await inBatches(`Deciding ${counted(ids.length, "proposal")}`, job, ids);
    const changes = outcome.changes.map((change) => change.id);
    if (changes.length) did({ verb, what: counted(changes.length, "proposal") + why, changes, proposal: ids[0] });
    refused(outcome);
    return changes.length > 0;
  }
}
