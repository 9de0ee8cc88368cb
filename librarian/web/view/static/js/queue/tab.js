// The Queue tab. Its last row is no proposal: it says what is left, and a key too many lands there.

import { Refusal, view } from "../api.js";
import { guide } from "../commands.js";
import { say, skipped, tally } from "../desk.js";
import { askText, pick } from "../dialogs.js";
import { h } from "../dom.js";
import { Pane } from "../pane.js";
import { badge, heading, listRow } from "../parts.js";
import * as rest from "../rest.js";
import { capital, clipped, counted, facts, figure } from "../words.js";
import { Agenda, BEST } from "./agenda.js";
import { ACTIONS, Decider } from "./deciding.js";
import { ending } from "./ending.js";
import { proposalDetail, whySettled } from "./sheet.js";

const END = {};
const RARE = ["add", "notice", "edit"]; // offered as filters only when there are any
const MARKS = { accepted: "✓", rejected: "✗", outdated: "!" };
const DECISIONS = ["accept", "reject", "skip", "snooze", "other", "edit", "remove", "leaveOut", "acceptGroup", "rejectGroup"];

export class QueueTab extends Pane {
  agenda = new Agenda();
  #decider = new Decider(this.agenda);

  constructor(shell) {
    super(shell, "queue", "Proposals");
    for (const name of DECISIONS) this.does[name] = () => this.#decide(name);
    Object.assign(this.does, {
      acceptAll: async () => this.#after(await this.#decider.acceptAll()),
      more: () => this.#more(),
      relist: () => this.#show(this.agenda.where),
      clear: () => this.agenda.filtered && this.#show({}),
      search: () => this.#search(),
      filter: () => this.#filter(),
    });
  }

  async enter(id) {
    await this.refresh();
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
    const { where, ids, waiting, unlisted, filtered } = this.agenda;
    let name = unlisted.length && ids.length === BEST ? `The best ${BEST}` : "Most useful first";
    if (filtered) name = capital(facts(where.show, where.action, where.scope, where.text && `“${clipped(where.text, 20)}”`));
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
    return listRow([state || badge(row.action), group, h("span.id", row.id)], row.text, state);
  }

  async load(index) {
    const { ids, waiting, unlisted, where } = this.agenda;
    const id = ids?.[index];
    if (id) return view(`proposals/${id}`, this.agenda.choice(id));
    return { status: await rest.status(), shown: [waiting.length, unlisted.length, where, tally()] };
  }

  detail(sheet) {
    return sheet.row ? proposalDetail(sheet) : ending(this.agenda, sheet.status, (...a) => this.shell.button(...a));
  }

  offers(name) {
    const sheet = this.sheet?.row?.state === "pending" ? this.sheet : null;
    if (name === "acceptAll") return this.agenda.waiting.length > 0;
    if (name === "other") return sheet?.edit ? null : Boolean(sheet?.keep);
    // These have no button at all unless they apply.
    if (name === "remove") return (sheet?.edit?.removable && !sheet.edit.has_fix) || null;
    if (name === "leaveOut") return sheet?.size > sheet?.fewest || null;
    if (name.endsWith("Group")) return sheet?.peers.length > 0 || null;
    return !DECISIONS.includes(name) || Boolean(sheet);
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
    if (sheet.row.state !== "pending") return name === "skip" ? this.#after(true) : say(h("strong.caution", whySettled(sheet)));
    try {
      await this.#after(await this.#decider[name](sheet));
    } catch (error) {
      if (!(error instanceof Refusal && error.lasting)) throw error;
      // Another reviewer may have been quicker, which the sheet says better than the refusal does.
      const now = await view(`proposals/${sheet.row.id}`);
      throw now.row.state === "pending" ? error : new Refusal({ message: `Too late: ${whySettled(now)} Nothing was changed.` });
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

  /** All but the first narrow the present filter. */
  async #filter() {
    const { where } = this.agenda;
    const counts = await view("queue/facets", where);
    const narrowed = (label, count, change) => ({ label, count: figure(count), value: { ...where, ...change } });
    const chosen = await pick("Show", [
      { label: "The morning's queue", count: figure(counts.morning), value: {} },
      narrowed("Maybe: the doubtful ones", counts.maybe, { show: "maybe" }),
      narrowed("Snoozed", counts.snoozed, { show: "snoozed" }),
      ...ACTIONS.filter((action) => counts.actions[action] || !RARE.includes(action)).map((action) => narrowed(capital(action), counts.actions[action], { action })),
      ...Object.entries(counts.scopes).flatMap(([scope, count]) => (count ? narrowed(scope, count, { scope }) : [])),
    ]);
    if (chosen) await this.#show(chosen);
  }
}
