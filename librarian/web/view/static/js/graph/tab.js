// The Graph tab: an overview, or one memory's neighbourhood, beside the selected memory and its ties.

import { view } from "../api.js";
import { guide } from "../commands.js";
import { askText, pick, pickScope } from "../dialogs.js";
import { fill, h, svg } from "../dom.js";
import { badge, emptyState, heading, meter, section } from "../parts.js";
import * as rest from "../rest.js";
import { capital, clipped, counted, day, facts, figure, memories, percent } from "../words.js";
import { say } from "../workspace.js";
import { Canvas } from "./canvas.js";

const MOST_FOUND = 30;
const MEMORY_ID = /^m\d{1,9}$/;
const KINDS = { superseded: "superseded", merged: "merged", conflict: "conflict", duplicate: "duplicate", name: "same name", near: "neighbour" };
// What a tie means, from its source's side and from its target's.
const PHRASES = {
  superseded: ["superseded by", "supersedes"],
  merged: ["merged into", "has the copy"],
  conflict: ["conflicts with", "conflicts with"],
  duplicate: ["repeats", "is repeated by"],
  name: ["shares a name with", "shares a name with"],
};

const ABOUT = "about:";
const aboutName = (name) => ABOUT + encodeURIComponent(name);
const goTo = (id) => void (location.hash = id ? `/graph/${id}` : "/graph");

export class GraphTab {
  #graph = { memories: [], edges: [], focus: null, names: {} };
  #about = null; // the file or symbol, if the graph is of one
  #entered = undefined;
  #drawn = "";
  #scope = null;
  #canvas = new Canvas((id) => this.#select(id), goTo);
  #title = h("div.list-heading");
  #blank = h("div.blank");
  #aside = h("aside", { "aria-label": "Selected memory", "aria-live": "polite" });

  constructor(shell) {
    this.shell = shell;
    const sample = (kind) => svg("svg", { width: 26, height: 8, "aria-hidden": "true" }, svg(`path.edge.${kind}`, { d: "M0 4H26" }));
    const legend = h(
      "div.legend",
      Object.entries(KINDS).map(([kind, name]) => h("span", sample(kind), name)),
      h("span", h("i.sample.active"), "active"),
      h("span", h("i.sample"), "retired"),
    );
    this.element = h("div.graph", h("div.stage", this.#title, h("div.frame", this.#canvas.element, this.#blank), legend), this.#aside);
    this.does = {
      search: () => this.#search(),
      centre: () => this.#canvas.selected && goTo(this.#canvas.selected),
      filter: () => this.#filter(),
      clear: () => this.#overview(null),
      zoomIn: () => this.#canvas.zoomBy(1.4),
      zoomOut: () => this.#canvas.zoomBy(1 / 1.4),
      fit: () => this.#canvas.fit(),
      down: () => this.#step(1),
      up: () => this.#step(-1),
    };
  }

  focus() {
    this.#canvas.element.focus({ preventScroll: true });
  }

  offers(name) {
    return { centre: Boolean(this.#canvas.selected), clear: Boolean(this.#graph.focus || this.#about || this.#scope) }[name] ?? true;
  }

  /** It keeps the selection, the zoom and the position. */
  refresh() {
    return this.enter(this.#entered, true);
  }

  async enter(id, inPlace = false) {
    this.#entered = id;
    const focus = MEMORY_ID.test(id) ? id : null;
    // Unlike decodeURIComponent, this takes any address that a person may type.
    this.#about = id?.startsWith(ABOUT) ? new URLSearchParams(`name=${id.slice(ABOUT.length)}`).get("name") : null;
    const graph = await view("graph", { focus, about: this.#about, scope: this.#scope, limit: this.#room() });
    const drawn = JSON.stringify([graph, this.#about, this.#scope]);
    if (drawn === this.#drawn) return;
    [this.#graph, this.#drawn] = [graph, drawn];
    const kept = graph.memories.find((memory) => inPlace && memory.id === this.#canvas.selected);
    const about = facts(memories(graph.memories.length), counted(graph.edges.length, "tie"), ...graph.warnings);
    const name = focus ? `Around ${focus}` : facts(this.#about ? `About ${clipped(this.#about, 80)}` : "Lately disputed and changed", this.#scope);
    fill(this.#title, heading(name, about));
    fill(this.#blank, !graph.memories.length && emptyState("No memories to draw", "Try `librarian import PATH`."));
    this.#canvas.show(graph, inPlace);
    this.#select(kept?.id ?? graph.focus ?? graph.memories[0]?.id ?? null);
  }

  /** As many memories as can be read. It goes by the screen, so that resizing the window moves none. */
  #room() {
    return screen.width < 800 ? 14 : screen.width < 1800 ? 40 : 64;
  }

  #step(by) {
    const ids = this.#graph.memories.map(({ id }) => id);
    if (ids.length) this.#select(ids.at((ids.indexOf(this.#canvas.selected) + by) % ids.length));
  }

  #select(id) {
    this.#canvas.select(id);
    const known = new Map(this.#graph.memories.map((memory) => [memory.id, memory]));
    const memory = known.get(id);
    const tie = (edge) => {
      const outgoing = edge.source === id;
      const other = known.get(outgoing ? edge.target : edge.source);
      const phrase = PHRASES[edge.kind]?.[outgoing ? 0 : 1] ?? `${percent(edge.similarity)} alike`;
      const waits = edge.proposal && `${edge.doubtful ? "maybe, " : ""}${edge.proposal} waits`;
      const top = h("span.top", badge(phrase, edge.kind), h("span.quiet.clip", waits || edge.name), h("span.id", other.id));
      return h("button.tie", { onclick: () => (this.#select(other.id), this.focus()) }, top, h("bdi", clipped(other.text, 160)));
    };
    const ties = this.#graph.edges.filter((edge) => [edge.source, edge.target].includes(id));
    const proposals = [...new Set(ties.map((edge) => edge.proposal).filter(Boolean))];
    const fact = (name, ...value) => h("div", h("dt", name), h("dd", value));
    fill(this.#aside, memory && [
      h(
        `article.card.tone-${memory.state}`,
        h("header", badge(memory.state), h("span.id", id), h("span.said", day(memory.created_at))),
        h("p.words", { dir: "auto" }, memory.text),
        h(
          "dl.facts",
          fact("Scope", clipped(memory.scope, 60)),
          fact("Type", facts(memory.type, memory.pinned && "pinned")),
          (!memory.tracking || memory.use_count > 0) && fact("Uses", figure(memory.use_count)),
          !memory.tracking && fact("Strength", meter(memory.strength, "Strength"), memory.strength.toFixed(2)),
        ),
      ),
      proposals.map((proposal) => h("a.button", { href: `#/queue/${proposal}` }, `Review ${proposal}`)),
      id in this.#graph.names && section("Names", h("div.names", this.#graph.names[id].map((name) => h("a", { href: `#/graph/${aboutName(name)}` }, name)))),
      section(capital(counted(ties.length, "tie")), ties.map(tie)),
      h("p.quiet", guide("<down> and <up> select a memory. <centre> or a double click shows its neighbourhood.")),
    ]);
    this.shell.showActions();
  }

  async #search() {
    const text = await askText("Find a memory by its words or its id, or a file or symbol by its name");
    if (!text) return;
    if (MEMORY_ID.test(text.toLowerCase())) return goTo(text.toLowerCase());
    if ((await rest.memories({ state: "all", about: text }, 0, 1)).total) return goTo(aboutName(text));
    const { items, total } = await rest.memories({ state: "all", words: text }, 0, MOST_FOUND);
    if (!total) return say(`No memory holds “${clipped(text, 60)}”.`);
    const options = items.map(({ id, text: words, state }) => ({ label: clipped(words, 200), count: facts(state !== "active" && state, id), value: id }));
    const id = total === 1 ? items[0].id : await pick(total > items.length ? `The latest ${items.length} of ${figure(total)}` : "Which one?", options);
    if (id) goTo(id);
  }

  async #filter() {
    const scope = await pickScope(await view("scopes"));
    if (scope !== undefined) await this.#overview(scope);
  }

  async #overview(scope) {
    this.#scope = scope;
    if (location.hash === "#/graph") await this.enter();
    else goTo(null);
  }
}
