// The Memories tab: find one, read its life, and pin, archive or edit it.

import { view } from "./api.js";
import { guide } from "./commands.js";
import { did, say } from "./desk.js";
import { askText, pick } from "./dialogs.js";
import { h } from "./dom.js";
import { editMemory } from "./editor.js";
import { Pane } from "./pane.js";
import { badge, emptyState, heading, listRow, marked, memoryCard, memoryLines, section, sheetHeading } from "./parts.js";
import * as rest from "./rest.js";
import { capital, clipped, day, facts, figure, memories, minute } from "./words.js";

const ACTIVE = { state: "active" };
const STATES = ["active", "superseded", "archived", "all"];
const TYPES = ["fact", "preference", "procedure", "task", "lesson", "reference", "discovery"];

export class MemoriesTab extends Pane {
  #where = ACTIVE;

  constructor(shell) {
    super(shell, "memories", "Memories");
    Object.assign(this.does, {
      search: () => this.#search(),
      filter: () => this.#filter(),
      clear: () => this.#show(ACTIVE),
      edit: () => this.#withMemory((memory) => this.#edit(memory)),
      pin: () => this.#withMemory((memory) => this.#change(memory, memory.pinned ? "unpin" : "pin")),
      archive: () => this.#withMemory((memory) => this.#change(memory, memory.state === "active" ? "archive" : "unarchive")),
    });
  }

  async recount() {
    const { total } = await rest.memories(this.#where, 0, 1);
    // New memories arrive at the top: stay on the same one.
    if (this.list.count && total > this.list.count) this.list.cursor += total - this.list.count;
    return total;
  }

  async fetch(offset, limit) {
    return (await rest.memories(this.#where, offset, limit)).items;
  }

  heading() {
    const { state, pinned, scope, type, text } = this.#where;
    const name = facts(state.replace("all", "any state"), pinned && "pinned", scope, type, text && `“${clipped(text, 20)}”`);
    return heading(capital(name), memories(this.list.count), this.#where !== ACTIVE && this.shell.button("clear", "All"));
  }

  row(memory) {
    const retired = memory.state !== "active";
    const top = [
      retired ? badge(memory.state) : badge(memory.type, "accent"),
      memory.pinned && badge("pinned", "caution"),
      h("span.quiet.clip", memory.scope),
      h("span.id", memory.id),
    ];
    return listRow(top, clipped(memory.text, 200), retired);
  }

  async load(index) {
    const memory = await this.list.row(index);
    return memory ? view(`memories/${memory.id}`) : { where: this.#where };
  }

  detail({ card, chain, turns, earlier }) {
    if (!card && this.#where !== ACTIVE) return emptyState("Nothing matches", "<clear> clears the filter. <filter> can take in retired memories.");
    if (!card) return emptyState("No active memories", "Try `librarian add TEXT` or `librarian import PATH`.", "<filter> shows retired ones.");
    const { memory } = card;
    const turn = ({ change, at, actor, action, what, before }) =>
      h("li", h("div", badge(action), " ", what), h("div.quiet", facts(change, minute(at), actor)), before && marked(before.words));
    return [
      sheetHeading(`Memory ${memory.id}`, facts(clipped(memory.scope, 60), memory.key && `key ${memory.key}`), h("a.button", { href: `#/graph/${memory.id}` }, "Show in the graph")),
      memoryCard(card, { label: card.standing, tone: memory.state }),
      chain.length > 1 && section("Chain", memoryLines(chain, (link) => h("span.quiet", day(link.created_at)))),
      section("Revisions", earlier > 0 && h("p.quiet", `${figure(earlier)} earlier are not shown`), h("ol.life", turns.map(turn))),
    ];
  }

  offers(name) {
    return !["edit", "pin", "archive"].includes(name) || Boolean(this.sheet?.card);
  }

  async #withMemory(act) {
    const { card } = await this.current();
    if (!card) return;
    await act(card.memory);
    await this.refresh();
  }

  #edit(memory) {
    if (memory.state === "active") return editMemory(memory);
    return say(guide(`${memory.id} is ${memory.state}. <archive> brings it back first.`));
  }

  async #change({ id }, verb) {
    const change = await rest.change(id, verb);
    const done = { pin: "pinned", unpin: "unpinned", archive: "archived", unarchive: "unarchived" };
    if (change) did({ verb: done[verb], what: id, changes: [change.id] });
  }

  async #search() {
    const text = await askText("Search memories", this.#where.text);
    if (text !== undefined) await this.#show({ ...this.#where, text });
  }

  async #filter() {
    const narrowed = (label, change) => ({ label, value: { ...this.#where, ...change } });
    const where = await pick("Show", [
      ...STATES.map((state) => narrowed(capital(state.replace("all", "any state")), { state })),
      narrowed("Pinned", { pinned: true }),
      ...(await view("scopes")).map((scope) => narrowed(scope, { scope })),
      ...TYPES.map((type) => narrowed(capital(type), { type })),
    ]);
    if (where) await this.#show(where);
  }

  #show(where) {
    this.#where = where;
    return this.refresh(() => 0);
  }
}
