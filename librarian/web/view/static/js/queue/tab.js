// The Queue tab. Its last row is no proposal: it says what is left, and a key too many lands there.

import { Refusal, view } from "../api.js";
import { guide } from "../commands.js";
import { askText, pick } from "../dialogs.js";
import { h } from "../dom.js";
import { Pane } from "../pane.js";
import { badge, emptyState, heading, listRow } from "../parts.js";
import { counted, figure } from "../words.js";
import { say, skipped, tally } from "../workspace.js";
import { Agenda } from "./agenda.js";
import { Decider } from "./deciding.js";
import { proposalDetail } from "./sheet.js";

const END = {};
const MARKS = { accepted: "✓", rejected: "✗", outdated: "!" };
const OCCASIONAL = ["remove", "leave_out", "accept_group", "reject_group"]; // these have no button unless they apply
const DECISIONS = ["accept", "reject", "skip", "snooze", "other", "edit", ...OCCASIONAL];

export class QueueTab extends Pane {
  agenda = new Agenda();
  #decider = new Decider(this.agenda);

  constructor(shell) {
    super(shell, "queue", "Proposals");
    for (const name of DECISIONS) this.does[name] = () => this.#decide(name);
    Object.assign(this.does, {
      accept_all: async () => this.#after(await this.#decider.acceptTogether(this.agenda.waiting)),
      more: () => this.#more(),
      relist: () => this.#show(this.agenda.where),
      clear: () => this.agenda.filtered && this.#show({}),
      search: () => this.#search(),
      filter: () => this.#filter(),
    });
  }

  async enter(id) {
    await super.enter();
    if (!/^p\d{1,9}$/.test(id)) return;
    history.replaceState(null, "", "#/queue");
    const { row } = await view(`proposals/${id}`); // one that does not exist must get no row
    await this.returnTo(row.id);
  }

  async recount() {
    await this.agenda.reread();
    return this.agenda.ids.length && this.agenda.ids.length + 1;
  }

  async fetch(start, size) {
    const id = this.agenda.ids?.slice(start, start + size) ?? [];
    const rows = id.length ? await view("queue/rows", { id }) : [];
    return id.length < size ? [...rows, END] : rows;
  }

  heading() {
    const { name, ids, waiting, unlisted, filtered } = this.agenda;
    const done = ids.length ? 1 - waiting.length / ids.length : 0;
    return heading(
      name,
      `${figure(waiting.length)} left`,
      unlisted.length > 0 && this.shell.button("more", `${figure(unlisted.length)} more`),
      filtered && this.shell.button("clear", "All"),
      h("span.progress", { vars: { share: done } }),
    );
  }

  row(row) {
    if (row === END) return h("div.end", this.agenda.unlisted.length ? guide("<more> shows more") : "The end");
    let state = row.state in MARKS && badge(`${MARKS[row.state]} ${row.state}`, row.state);
    if (!state && row.snoozed_until) state = badge("snoozed", "quiet");
    if (!state && skipped().has(row.id)) state = badge("skipped", "quiet");
    const group = !state && row.group_size > 1 && badge(`×${figure(row.group_size)}`, "notice");
    const tag = !state && row.tag && badge(row.tag, "caution");
    return listRow([state || badge(row.action), tag, group, h("span.quiet.clip", row.project), h("span.id", row.id)], row.text, state);
  }

  async load(index) {
    const { ids, waiting, unlisted, where } = this.agenda;
    const id = ids?.[index];
    if (id) return view(`proposals/${id}`, this.agenda.choice(id));
    const counts = { listed: ids?.length, waiting: waiting.length, unlisted: unlisted.length };
    return { ending: await view("queue/ending", { ...where, ...counts }), done: tally() };
  }

  detail(sheet) {
    if (sheet.row) return proposalDetail(sheet);
    const { title, steps, advice } = sheet.ending;
    const buttons = steps.map(({ command, label }) => this.shell.button(command, label));
    return emptyState(title, sheet.done && `This morning: ${sheet.done}.`, ...buttons, ...advice);
  }

  offers(name) {
    if (name === "accept_all") return this.agenda.waiting.length > 0;
    return !DECISIONS.includes(name) || this.sheet?.buttons?.includes(name) || (OCCASIONAL.includes(name) ? null : false);
  }

  /** Put the cursor on the proposal, and list it if it is not listed. */
  returnTo(id) {
    const { ids } = this.agenda;
    if (ids && !ids.includes(id)) ids.splice(this.list.cursor, 0, id);
    return this.refresh(() => this.agenda.ids.indexOf(id));
  }

  async #decide(name) {
    const sheet = await this.current();
    if (!sheet.row) return say("There is no proposal here to decide.");
    if (sheet.row.state !== "pending") return name === "skip" ? this.#after(true) : say(h("strong.caution", sheet.notes[0].text));
    try {
      await this.#after(await this.#decider.carryOut(sheet.offers[name], sheet.row));
    } catch (error) {
      if (!(error instanceof Refusal && error.lasting)) throw error;
      // Another reviewer may have been quicker, which the sheet says better than the refusal does.
      const now = await view(`proposals/${sheet.row.id}`);
      throw now.row.state === "pending" ? error : new Refusal({ message: `Too late: ${now.notes[0].text} Nothing was changed.` });
    }
  }

  #after(moveOn) {
    return this.refresh(moveOn ? () => this.agenda.nextWaiting(this.list.cursor) : undefined);
  }

  #more() {
    const { ids, unlisted } = this.agenda;
    this.agenda.ids = ids.concat(unlisted);
    say(unlisted.length ? `Listed ${counted(unlisted.length, "more proposal")}.` : "All are listed.");
    return this.refresh();
  }

  #show(where) {
    this.agenda.start(where);
    return this.refresh(() => 0);
  }

  async #search() {
    const { where } = this.agenda;
    const text = await askText("Filter by text", where.text);
    if (text !== undefined) await this.#show({ ...where, text });
  }

  async #filter() {
    const option = ({ label, count, where: { tier, snoozed, action, scope, text } }) => {
      const show = snoozed ? "snoozed" : tier === "maybe" ? "maybe" : null;
      return { label, count: count == null ? null : figure(count), value: { show, action, scope, text } };
    };
    const chosen = await pick("Show", (await view("queue/narrowings", this.agenda.where)).map(option));
    if (chosen) await this.#show(chosen);
  }
}
