// The History tab: the dreams, every change, and rolling either back.

import { view } from "./api.js";
import { guide } from "./commands.js";
import { confirm, pick } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { enqueue } from "./keyboard.js";
import { LatestFirstPane } from "./pane.js";
import { badge, callout, emptyState, fileDiffs, heading, listRow, memoryCard, sheetHeading } from "./parts.js";
import * as rest from "./rest.js";
import { capital, counted, day, facts, figure, minute } from "./words.js";
import { changesSince, did, refused, say, write } from "./workspace.js";

const DREAM_TONES = { done: "good", running: "accent", partial: "caution", failed: "bad" };

export class HistoryTab extends LatestFirstPane {
  #dream = null;
  #dreams = [];
  #nights = h("nav.nights", { "aria-label": "Dreams" });
  #nightsDrawn = "";

  constructor(shell) {
    super(shell, "history", "Changes");
    this.element.prepend(this.#nights);
    Object.assign(this.does, {
      rollBack: () => this.#rollBackChange(),
      rollBackDream: () => this.#rollBackDream(),
      filter: () => this.#filter(),
      clear: () => this.#show(null),
    });
  }

  async enter(dream) {
    await (/^d\d+$/.test(dream) ? this.#show(dream) : super.enter());
  }

  async recount() {
    const [{ total }, dreams] = await Promise.all([view("changes", { dream: this.#dream, limit: 1 }), rest.dreams()]);
    this.#dreams = dreams;
    this.#drawNights();
    return total;
  }

  async fetch(offset, limit) {
    return (await view("changes", { dream: this.#dream, offset, limit })).items;
  }

  heading() {
    const all = this.#dream && this.shell.button("clear", "All");
    return heading(this.#dream ? `Dream ${this.#dream}` : "Latest first", counted(this.list.count, "change"), all);
  }

  row(row) {
    const top = [
      badge(row.action),
      row.undone_by && badge("undone", "caution"),
      h("span.quiet.clip", row.dream ? `dream ${row.dream}` : row.actor),
      h("span.id", `${day(row.at).slice(5)} · ${row.id}`),
    ];
    return listRow(top, row.about, row.undone_by);
  }

  async load(index) {
    const id = await this.idAt(index);
    const dream = this.#dreams.find(({ id }) => id === this.#dream);
    return { ...(id && (await view(`changes/${id}`))), dream };
  }

  detail({ row, turns, more, untouched, files, dream }) {
    const trouble = dream?.warnings.length > 0 && callout("caution", `Dream ${dream.id}`, dream.warnings.map((w) => h("p", w)));
    if (!row && !dream) return emptyState("No changes yet", "`librarian init` or `librarian import PATH` makes the first.");
    if (!row) {
      const queued = `It queued ${counted(dream.proposed, "proposal")}.`;
      return [trouble, emptyState("This dream changed no memory", queued, this.shell.button("clear", "Show every change"))];
    }
    const whole = row.dream ? `; <rollBackDream> all of dream ${row.dream}` : "";
    return [
      sheetHeading(capital(row.summary), [badge(row.action), facts(row.id, minute(row.at), row.dream ? `dream ${row.dream}` : `by ${row.actor}`)]),
      trouble,
      row.undone_by
        ? callout("caution", "Undone", h("p", `By ${row.undone_by}. Rolling that back makes this change again.`))
        : callout("accent", "To undo", h("p", guide(`<rollBack> rolls back this change${whole}.`))),
      fileDiffs(files),
      h("div.stack", turns.map(turnCards), untouched.map((card) => memoryCard(card, { label: "unchanged", tone: "quiet" }))),
      more > 0 && h("p.quiet", `and ${figure(more)} more`),
    ];
  }

  offers(name) {
    const row = this.sheet?.row;
    return { rollBack: Boolean(row), rollBackDream: Boolean(row?.dream) }[name] ?? true;
  }

  #drawNights() {
    const drawn = JSON.stringify([this.#dreams, this.#dream]);
    if (drawn === this.#nightsDrawn) return;
    this.#nightsDrawn = drawn;
    const night = (dream) => {
      const chosen = dream.id === this.#dream;
      const onclick = () => enqueue(() => (this.focus(), this.#show(chosen ? null : dream.id)));
      return h(
        `button.night.tone-${DREAM_TONES[dream.state]}`,
        { "aria-pressed": String(chosen), onclick },
        h("span.top", h("b", dream.id), minute(dream.started_at), dream.state !== "done" && badge(dream.state, DREAM_TONES[dream.state])),
        h("span.quiet", describe(dream)),
      );
    };
    fill(this.#nights, this.#dreams.map(night));
  }

  async #rollBackChange() {
    const { row } = await this.current();
    if (!row) return;
    const arrival = ["add", "import"].includes(row.action);
    await this.#rollBack(row.id, `${row.id} ${row.summary}.`, arrival ? "What it brought in is archived." : "What it changed is put back.");
  }

  async #rollBackDream() {
    const dream = (await this.current()).row?.dream;
    if (!dream) return say(guide("No dream made this change. <filter> finds a dream's changes."));
    const { total } = await view("changes", { dream, limit: 1 });
    await this.#rollBack(dream, `That dream made ${counted(total, "change")}.`, "No dream makes them again unasked.");
  }

  async #rollBack(target, ...sentences) {
    if (!(await confirm(`Roll back ${target}?`, sentences, "Roll back"))) return;
    const step = { verb: "rolled back", what: target };
    const outcome = await write(step, () => rest.rollBackEach([target]), await changesSince(({ undoes }) => undoes.length > 0));
    if (outcome.changes.length) did({ ...step, changes: outcome.changes });
    refused(outcome);
    await this.refresh();
  }

  async #filter() {
    const option = (dream) => ({ label: `${dream.id} at ${minute(dream.started_at)}`, count: describe(dream), value: dream.id });
    const dream = await pick("Show", [{ label: "Every change", value: null }, ...this.#dreams.map(option)]);
    if (dream !== undefined) await this.#show(dream);
  }

  #show(dream) {
    this.#dream = dream;
    return this.refresh(() => 0);
  }
}

const describe = ({ applied, proposed, health }) =>
  facts(`${figure(applied)} applied`, `${figure(proposed)} queued`, health != null && `health ${health}`);

function turnCards({ before, after, what }) {
  if (!before) return memoryCard(after, { label: what, tone: after.memory.state });
  const cards = [memoryCard(before, { label: "before", tone: "retire" }), memoryCard(after, { label: what, tone: "keep", added: true })];
  return h("div.pair", cards[0], h("span.way", { "aria-hidden": "true" }, "→"), cards[1]);
}
