// The Memories tab: find one, read its life, and pin, archive or edit it.

import { view } from "./api.js";
import { guide } from "./commands.js";
import { askText, pick } from "./dialogs.js";
import { h } from "./dom.js";
import { editMemory } from "./editor.js";
import { LatestFirstPane } from "./pane.js";
import { badge, emptyState, heading, listRow, marked, memoryCard, memoryLines, section, sheetHeading } from "./parts.js";
import * as rest from "./rest.js";
import { capital, clipped, day, facts, figure, memories, minute } from "./words.js";
import { changesSince, did, say, write } from "./workspace.js";

const ACTIVE = { state: "active" };
const MEMORY_ID = /^m\d{1,9}$/i;
const STATES = ["active", "superseded", "archived", "all"];
const TYPES = ["fact", "preference", "procedure", "task", "lesson", "reference", "discovery"];

export class MemoriesTab extends LatestFirstPane {
  #where = ACTIVE;

  constructor(shell) {
    super(shell, "memories", "Memories");
    Object.assign(this.does, {
      search: () => this.#search(),
      filter: () => this.#filter(),
      clear: () => this.#show(ACTIVE),
      edit: () => this.#withMemory((memory, editing) => this.#edit(memory, editing)),
      pin: () => this.#withMemory((memory) => this.#change(memory, memory.pinned ? "unpin" : "pin")),
      archive: () => this.#withMemory((memory) => this.#change(memory, memory.state === "active" ? "archive" : "unarchive")),
    });
  }

  async recount() {
    return (await rest.memories(this.#where, 0, 1)).total;
  }

  async fetch(offset, limit) {
    return (await rest.memories(this.#where, offset, limit)).items;
  }

  heading() {
    const { state, pinned, scope, type, words } = this.#where;
    const name = facts(state.replace("all", "any state"), pinned && "pinned", scope, type, words && `“${clipped(words, 20)}”`);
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
    const id = await this.idAt(index);
    return id ? view(`memories/${id}`) : { where: this.#where };
  }

  detail({ card, chain, turns, earlier }) {
    if (!card && this.#where !== ACTIVE) return emptyState("Nothing matches", "<clear> clears the filter. <filter> can take in retired memories.");
    if (!card) return emptyState("No active memories", "Try `librarian init`, `librarian add TEXT` or `librarian import PATH`.", "<filter> shows retired ones.");
    const { memory } = card;
    const turn = ({ change, at, actor, action, what, before }) =>
      h("li", h("div", badge(action), " ", what), h("div.quiet", facts(change, minute(at), actor)), before && marked(before.words));
    return [
      sheetHeading(memory.tracking ? card.name : `Memory ${memory.id}`, facts(memory.tracking && memory.id, clipped(memory.scope, 60), memory.key && `key ${memory.key}`), h("a.button", { href: `#/graph/${memory.id}` }, "Show in the graph")),
      memoryCard(card, { label: card.standing, tone: memory.state }),
      chain.length > 1 && section("Chain", memoryLines(chain, (link) => h("span.quiet", day(link.created_at)))),
      section("Revisions", earlier > 0 && h("p.quiet", `${figure(earlier)} earlier are not shown`), h("ol.life", turns.map(turn))),
    ];
  }

  offers(name) {
    return !["edit", "pin", "archive"].includes(name) || Boolean(this.sheet?.card);
  }

  async #withMemory(act) {
    const { card, editing } = await this.current();
    if (!card) return;
    await act(card.memory, editing);
    await this.refresh();
    if (this.list.away) await this.refresh(() => this.list.cursor); // the operator's own key took it off the list
  }

  #edit(memory, editing) {
    if (memory.state === "active") return editMemory(memory, editing);
    return say(guide(`${memory.id} is ${memory.state}. <archive> brings it back first.`));
  }

  async #change({ id }, verb) {
    const done = { pin: "pinned", unpin: "unpinned", archive: "archived", unarchive: "unarchived" };
    const step = { verb: done[verb], what: id };
    const check = await changesSince(({ action, memories: ids }) => action === verb && ids.includes(id));
    const { changes } = await write(step, () => rest.change(id, verb), check);
    if (changes.length) did({ ...step, changes });
  }

  async #search() {
    const words = await askText("Find memories by their words, or one by its id", this.#where.words);
    if (words !== undefined) await this.#show(MEMORY_ID.test(words) ? { state: "all", words } : { ...this.#where, words });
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
