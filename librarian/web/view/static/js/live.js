// The Live tab: what any process has done since the page was opened, the latest first.

import { view } from "./api.js";
import { fill, h, scrolling } from "./dom.js";
import { badge, emptyState, memoryLink, sheetHeading } from "./parts.js";
import { capital, clock, counted, facts, figure, folderName, memories } from "./words.js";

const KEPT = 200;

export class LiveTab {
  #events = []; // the latest last
  #count = 0; // since the feed was last cleared, those that were dropped too
  #missed = 0; // of those, how many were dropped before they were drawn
  #held = false;
  #heading = h("div");
  #feed = h("ol.feed", { role: "log", "aria-label": "Events" });
  #blank = h("div");
  element = h("div.live", { tabindex: 0, role: "region", "aria-label": "Live events" }, this.#heading, this.#feed, this.#blank);

  constructor() {
    this.does = {
      hold: () => ((this.#held = !this.#held), this.refresh()),
      clear: () => (this.#clear(), this.refresh()),
      ...scrolling(this.element),
    };
  }

  hear(kind, value) {
    if (!(kind in LINES)) return;
    this.#events.push({ kind, value, drawn: false });
    this.#count++;
    if (this.#events.length > KEPT && !this.#events.shift().drawn) this.#missed++;
  }

  /** After a purge. Changes are put into words afresh. A tool call cannot be read again, so it loses its words. */
  forgetTexts() {
    const wordless = (event) => (event.kind === "observation" ? { kind: "withheld", value: { at: event.value.at } } : event);
    this.#events = this.#events.map((event) => ({ ...wordless(event), drawn: false }));
    this.#held = false;
    fill(this.#feed);
  }

  /** After a restore. The changes and dreams heard so far may be gone, and their ids may now be others'. */
  startOver() {
    this.#clear();
    this.hear("restored", { at: new Date().toISOString() });
  }

  #clear() {
    [this.#events, this.#count, this.#missed] = [[], 0, 0];
    fill(this.#feed);
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  enter() {
    return this.refresh();
  }

  async refresh() {
    const fresh = this.#events.filter(({ drawn }) => !drawn);
    const paused = `Paused, with ${counted(fresh.length + this.#missed, "new event")}`;
    const cut = this.#count > KEPT && `the latest ${KEPT} of ${figure(this.#count)} events; History has every change`;
    fill(this.#heading, sheetHeading("As it happens", this.#held ? paused : facts("From every process that uses this store", cut)));
    if (!this.#held) await this.#draw(fresh);
    const advice = "Decisions, dreams, new memories and agents' tool calls appear here.";
    fill(this.#blank, !this.#feed.children.length && emptyState("All is quiet", advice));
  }

  async #draw(events) {
    // An event holds ids alone. One request puts a whole burst of changes into words.
    const wordy = events.some(({ kind }) => kind === "change");
    const rows = new Map(wordy ? (await view("changes", { limit: KEPT })).items.map((row) => [row.id, row]) : []);
    this.#missed = 0;
    for (const event of events.filter((each) => !each.drawn && this.#events.includes(each))) {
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
  withheld: ({ at }) => ({ at, word: "tool call", tone: "quiet", text: "Hidden since a purge", about: "Runs has the tool calls that were kept" }),
  restored: ({ at }) => ({ at, word: "restore", tone: "caution", text: "A backup has replaced the store", about: "Earlier events were cleared" }),
  served: ({ at, memories: given }) => ({
    at,
    word: "injected",
    tone: "injected",
    text: `A hook gave an agent ${memories(given.length)}`,
    about: given.map((id) => [memoryLink(id), " "]),
  }),
};
