// Plays one agent run back: a timeline, its steps, and the memories in play so far.

import { keyCap } from "../commands.js";
import { fill, h, svg } from "../dom.js";
import { badge, memoryLink, section, sheetHeading } from "../parts.js";
import { clipped, counted, elapsed, facts, figure, folderName, minute } from "../words.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
// A run has bursts and long silences. Pauses are kept within these, in milliseconds, before the speed.
const [SHORTEST, LONGEST] = [350, 1600];
const WORDS = {
  start: "Session started",
  injected: "A hook gave the agent:",
  recalled: "Recalled at this time:",
  added: "Remembered at this time:",
};

const toneOf = (step) => (step.error === null ? step.kind : "bad");

export class Player {
  #at = 0;
  #speed = 1;
  #timer = null;
  #toggle = h("button.primary.toggle", { onclick: () => this.play() });
  #position = h("output");
  #known = h("div");

  constructor({ run, scope, steps, memories, left_out: leftOut }) {
    this.run = run;
    this.steps = steps;
    this.memories = new Map(memories.map((memory) => [memory.id, memory]));
    this.rows = steps.map((step, index) => this.#row(step, index));
    this.feed = h("ol.steps", { "aria-label": "Steps" }, this.rows, leftOut > 0 && h("li.quiet", `${figure(leftOut)} later steps are left out.`));
    const oninput = () => this.seek(Number(this.slider.value));
    // The slider's own keys move it; the page must not take them for its commands as well.
    const onkeydown = (event) => /^(Arrow|Page|Home|End)/.test(event.key) && event.stopPropagation();
    this.slider = h("input", { type: "range", min: 0, max: steps.length - 1, "aria-label": "Position", oninput, onkeydown });
    const onchange = () => (this.#speed = Number(this.speeds.value));
    this.speeds = h("select", { "aria-label": "Speed", onchange }, SPEEDS.map((speed) => h("option", { value: speed, selected: speed === 1 }, `${speed}×`)));
    const stepper = (label, key, by) => h("button", { "aria-label": label, title: label, onclick: () => this.step(by) }, keyCap(key));
    const about = facts(clipped(scope, 60), minute(run.started_at), counted(run.calls, "tool call"), run.failures > 0 && `${figure(run.failures)} failed`);
    this.element = h(
      "div.player",
      sheetHeading(`A run in ${clipped(folderName(run.folder), 60)}`, about),
      h(
        "div.transport",
        h("div.timeline", ticks(steps), this.slider),
        h("div.controls", this.#toggle, stepper("A step back", "ArrowLeft", -1), stepper("A step on", "ArrowRight", 1), this.speeds, this.#position),
      ),
      h("div.scene", this.feed, section("Memories in play", this.#known)),
    );
    this.pause();
    this.seek(0);
  }

  play() {
    if (this.#timer) return this.pause();
    if (this.#at === this.steps.length - 1) this.seek(0);
    fill(this.#toggle, keyCap("Space"), "Pause");
    return this.#schedule();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    fill(this.#toggle, keyCap("Space"), "Play");
  }

  step(by) {
    this.pause();
    this.seek(this.#at + by);
  }

  changeSpeed(by) {
    this.#speed = SPEEDS[SPEEDS.indexOf(this.#speed) + by] ?? this.#speed;
    this.speeds.value = this.#speed;
  }

  seek(index) {
    const at = (this.#at = Math.max(0, Math.min(this.steps.length - 1, index)));
    this.rows.forEach((row, each) => {
      row.classList.toggle("ahead", each > at);
      row.ariaCurrent = each === at ? "step" : null;
    });
    const time = `${elapsed(this.run.started_at, this.steps[at].at)} of ${elapsed(this.run.started_at, this.steps.at(-1).at)}`;
    fill(this.#position, `Step ${figure(at + 1)} of ${figure(this.steps.length)} · ${time}`);
    this.slider.value = at;
    this.slider.ariaValueText = this.#position.textContent;
    this.feed.scrollTop = this.rows[at].offsetTop - this.feed.clientHeight / 2;
    this.#showKnown();
  }

  #schedule() {
    const next = this.steps[this.#at + 1];
    if (!next) return this.pause();
    const gap = new Date(next.at) - new Date(this.steps[this.#at].at);
    const advance = () => (this.seek(this.#at + 1), this.#schedule());
    this.#timer = setTimeout(advance, Math.max(SHORTEST, Math.min(LONGEST, gap / 10)) / this.#speed);
  }

  #showKnown() {
    const how = new Map(this.steps.slice(0, this.#at + 1).flatMap((step) => step.memories.map((id, at) => [id, [step.kind, step.lines[at]]])));
    const card = ([id, [kind, line]]) => {
      const { text: today, state } = this.memories.get(id);
      const text = line?.replace(/^- (\[m\d+\] )?/, "") ?? today;
      const fresh = this.steps[this.#at].memories.includes(id);
      const top = h("span.top", badge(kind), state !== "active" && badge(`since ${state}`, "caution"), memoryLink(id));
      return h(`div.tie.tone-${kind}.${fresh ? "fresh" : ""}`, top, h("bdi", clipped(text, 300)));
    };
    fill(this.#known, how.size ? [...how].reverse().map(card) : h("p.quiet", "None is known by this point."));
  }

  #row(step, index) {
    const { kind, tool, text, error, memories, printed } = step;
    const words = kind in WORDS ? `${WORDS[kind]} ${memories.join(", ")}` : kind === "quote" ? `The user said: “${text}”` : null;
    return h(
      `li.tone-${toneOf(step)}`,
      { onclick: () => this.step(index - this.#at) },
      h("time.id", elapsed(this.run.started_at, step.at)),
      badge(kind, toneOf(step)),
      h("div", words ? h("bdi", words) : h("bdi.literal", kind === "call" ? `${tool} ${text}` : text || tool), printed && h("pre.literal.printed", printed), error !== null && h("div.bad", `✗ ${error || "It failed."}`)),
    );
  }
}

/** A mark for each step. Failures and memories stand taller. */
function ticks(steps) {
  const mark = (step, index) => {
    const x = `${(100 * index) / Math.max(1, steps.length - 1)}%`;
    return svg(`line.tone-${toneOf(step)}`, { x1: x, x2: x, y1: step.memories.length || step.printed || step.error !== null ? 3 : 14, y2: 24 });
  };
  return svg("svg", { height: 26, "aria-hidden": "true" }, steps.map(mark));
}
