// The Live tab: what any process has done since the page was opened, the latest first.

import { view } from "./api.js";
import { fill, h, scrolling } from "./dom.js";
import { badge, emptyState, memoryLink, sheetHeading } from "./parts.js";
import { capital, clock, counted, facts, figure, folderName, memories } from "./words.js";

const KEPT = 200;

export class LiveTab {
  #events = []; // the latest last
  #held = false;
  #heading = h("div");
  #feed = h("ol.feed", { role: "log", "aria-label": "Events" });
  #blank = h("div");
  element = h("div.live", { tabindex: 0, role: "region", "aria-label": "Live events" }, this.#heading, this.#feed, this.#blank);

  constructor() {
    this.does = {
      hold: () => ((this.#held = !this.#held), this.refresh()),
      clear: () => ((this.#events = []), fill(this.#feed), this.refresh()),
      ...scrolling(this.element),
    };
  }

  hear(kind, value) {
    this.#events.push({ kind, value, drawn: false });
    if (this.#events.length > KEPT) this.#events.shift();
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  enter() {
    return this.refresh();
  }

  async refresh() {
    const fresh = this.#events.filter(({ drawn }) => !drawn);
    const about = this.#held ? `Paused, with ${counted(fresh.length, "new event")}` : "From every process that uses this store";
    fill(this.#heading, sheetHeading("As it happens", about));
    if (!this.#held) await this.#draw(fresh);
    const advice = "Decisions, dreams, new memories and agents' tool calls appear here.";
    fill(this.#blank, !this.#feed.children.length && emptyState("All is quiet", advice));
  }

  async #draw(events) {
    // An event holds ids alone. One request puts a whole burst of changes into words.
    const wordy = events.some(({ kind }) => kind === "change");
    const rows = new Map(wordy ? (await view("changes", { limit: KEPT })).items.map((row) => [row.id, row]) : []);
    for (const event of events.filter(({ drawn, kind }) => !drawn && kind in LINES)) {
      event.drawn = true;
      const { at, word, tone, text, about } = LINES[event.kind](event.value, rows.get(event.value.id));
      this.#feed.prepend(h(`li.tone-${tone}`, h("time.id", clock(at)), badge(word, tone), h("div", h("div", text), h("div.quiet", about))));
    }
    while (this.#feed.children.length > KEPT) this.#feed.lastChild.remove();
  }
}

const LINES = {
  change: ({ id, at, action, actor, dream, memories: touched }, row) => ({
    at,
    word: action,
    tone: action,
    text: h("bdi", row?.about ?? memories(touched.length)),
    about: facts(id, row?.summary, dream ? `dream ${dream}` : `by ${actor}`),
  }),
  dream: ({ id, state, started_at: started, finished_at: finished, applied, proposed, warnings }) => ({
    at: finished ?? started,
    word: "dream",
    tone: { failed: "bad", partial: "caution" }[state] ?? "dream",
    text: ["Dream ", h("a", { href: `#/history/${id}` }, id), ` ${{ running: "began", done: "ended", partial: "ended incomplete" }[state] ?? state}`],
    about: state !== "running" && facts(`${figure(applied)} applied`, `${figure(proposed)} queued`, ...warnings),
  }),
  observation: ({ at, kind, tool, input, error, cwd }) => ({
    at,
    word: "tool call",
    tone: error === null ? "quiet" : "bad",
    text: [h("bdi.literal", input || tool), error !== null && h("div.bad", `✗ ${error || "It failed."}`)],
    about: facts(capital(tool || kind || "a tool"), `in ${folderName(cwd)}`),
  }),
  served: ({ at, memories: given }) => ({
    at,
    word: "injected",
    tone: "injected",
    text: `A hook gave an agent ${memories(given.length)}`,
    about: given.map((id) => [memoryLink(id), " "]),
  }),
};
