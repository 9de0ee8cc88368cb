// The Health tab: the score and its parts, and how the memories fade.

import { get, view } from "../api.js";
import { guide } from "../commands.js";
import { pickScope } from "../dialogs.js";
import { fill, h, scrolling, svg } from "../dom.js";
import { emptyState, memoryLines, meter } from "../parts.js";
import * as rest from "../rest.js";
import { capital, clipped, counted, facts, figure, memories } from "../words.js";
import { decayChart, forecastChart, strengthChart, trendChart } from "./charts.js";

const panel = (title, about, ...body) => h("section.panel", h("header", h("h2", title), h("p.quiet", about)), body);
const waiting = (title) => panel(title, "", h("p.quiet.pending", "Measuring…"));
const PROGRESS_MILLISECONDS = 500;

export class HealthTab {
  #scope = null;
  #uses = 0;
  #measuring = false;
  #news = null; // the shell's count of changes and dreams when the last measurement began
  #drawn = {};
  #progress = h("div.measuring", { role: "status", hidden: true });
  #score = h("div.panels", waiting("Health"));
  #strength = h("div.panels", waiting("Strength"));
  element = h("div.dashboard", { tabindex: 0, "aria-label": "Health", role: "region" }, this.#progress, this.#score, this.#strength);

  constructor(shell) {
    this.shell = shell;
    this.does = { measure: () => this.enter(), filter: () => this.#filter(), ...scrolling(this.element) };
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /** The score judges whatever no dream has seen, which can take long. So no key waits for it. */
  async enter() {
    this.#measure().catch((error) => this.shell.complain(error));
    await this.#drawStrength();
  }

  refresh() {
    return this.#news === this.shell.news ? this.#drawStrength() : this.enter();
  }

  async #measure() {
    if (this.#measuring) return;
    this.#measuring = true;
    const watching = setInterval(() => this.#showProgress().catch(() => {}), PROGRESS_MILLISECONDS); // the measurement reports any failure
    try {
      do {
        this.#news = this.shell.news;
        const health = await rest.health();
        if (this.#differs("score", health)) fill(this.#score, scorePanels(health));
      } while (this.#news !== this.shell.news && this.element.isConnected);
    } finally {
      clearInterval(watching);
      this.#measuring = false;
      this.#progress.hidden = true;
    }
  }

  async #showProgress() {
    if (!this.element.isConnected) return;
    const { stage, done, total } = await get("stats/health/progress");
    if (!this.#measuring || !stage) return;
    const bar = h("progress", { "aria-label": stage, ...(total > 0 && { max: total, value: done }) });
    fill(this.#progress, h("p.quiet", facts("Measuring", stage, total > 0 && `${figure(done)} of ${figure(total)}`)), bar).hidden = false;
  }

  /** An event that changes nothing here must not disturb a chart that is being read. */
  #differs(part, data) {
    const before = this.#drawn[part];
    this.#drawn[part] = JSON.stringify(data);
    return this.#drawn[part] !== before;
  }

  async #drawStrength() {
    const fading = await view("fading", { scope: this.#scope });
    if (!this.#differs("strength", [fading, this.#scope])) return;
    const { active, sampled, weakest } = fading;
    if (!active) return fill(this.#strength, emptyState("No active memories to chart", "Try `librarian import PATH`."));
    const about = facts(this.#scope, `${figure(active)} active`, sampled < active && `estimated from ${figure(sampled)}`);
    const decay = h("div", decayChart(fading, this.#uses));
    const choices = [...new Set(fading.curves.map((curve) => curve.uses))];
    const onchange = ({ target }) => fill(decay, decayChart(fading, (this.#uses = Number(target.value))));
    const option = (uses) => h("option", { value: uses, selected: uses === this.#uses }, uses ? `used ${counted(uses, "time")}` : "never used");
    const strength = (memory) => h("span.strength", meter(memory.strength, "Strength"), memory.strength.toFixed(2));
    return fill(
      this.#strength,
      panel("Strength", about, strengthChart(fading)),
      panel("Decay by type", h("label", "for a memory ", h("select", { onchange }, choices.map(option))), decay),
      panel("If nothing were used again", "A day counts only if its scope saw work", forecastChart(fading)),
      panel("Closest to fading", "A use renews one; a pin keeps it for good", weakest.length ? memoryLines(weakest, strength) : h("p.quiet", "None of these memories can fade.")),
    );
  }

  async #filter() {
    const scope = await pickScope(await view("scopes"));
    if (scope === undefined) return;
    this.#scope = scope;
    await this.#drawStrength();
  }
}

function scorePanels(health) {
  const { score, parts, advice, warnings } = health;
  const tone = score >= 85 ? "good" : score >= 60 ? "caution" : "bad";
  const ring = { cx: 60, cy: 60, r: 52, pathLength: 100 };
  const gauge = svg(
    `svg.gauge.tone-${tone}`,
    { viewBox: "0 0 120 120", role: "img", "aria-label": `Health ${score} out of 100` },
    svg("circle.rest", ring),
    svg("circle.score", { ...ring, "stroke-dasharray": `${score} 100`, transform: "rotate(-90 60 60)" }),
    svg("text.number", { x: 60, y: 66 }, score),
    svg("text.of", { x: 60, y: 84 }, "of 100"),
  );
  const part = ({ name, memories: count, cost, most }) =>
    h(
      `tr.tone-${cost ? "caution" : "good"}`,
      h("th", { scope: "row" }, capital(name)),
      h("td.quiet", name === "disproved" ? counted(count, "line") : memories(count)),
      h("td", meter(cost / most, `${capital(name)}: share of the most that they can cost`)),
      h("td.cost", cost ? `−${cost}` : "0", h("span.quiet", ` of ${most}`)),
    );
  const tokens = (count, name) => h("div", h("dd", figure(count)), h("dt", name));
  return [
    panel(
      "Health",
      "What would mislead an agent, or waste its context",
      h("div.score-parts", gauge, h("table", h("tbody", parts.map(part)))),
      h("dl.tokens", tokens(health.tokens_active, "tokens active"), tokens(health.tokens_saved_by_consolidation, "tidied away"), tokens(health.tokens_saved_by_recall, "cut by budgets")),
      h("ul.advice", advice.map((line) => h("li", guide(line))), warnings.map((line) => h("li.caution", capital(line)))),
    ),
    panel("Night by night", "The score as each dream left it", health.trend.length ? trendChart(health) : h("p.quiet.pending", guide("No dream yet. `librarian dream` runs the first."))),
    health.tokens_at_start.length > 0 && startPanel(health.tokens_at_start),
  ];
}

function startPanel(costs) {
  const row = ({ title, scope, tokens, tokens_cut: cut, files }) =>
    h(
      `tr.tone-${cut ? "caution" : "good"}`,
      { title: files.map((file) => `${figure(file.tokens)}  ${file.path}`).join("\n") },
      h("th", { scope: "row" }, title),
      h("td.quiet", h("bdi", clipped(scope ?? "everywhere", 40))),
      h("td", meter(tokens / costs[0].tokens, `${title}: share of the largest`)),
      h("td.cost", figure(tokens), cut > 0 && h("span.quiet", ` and ${figure(cut)} cut`)),
    );
  return panel("At every start", "Tokens that each agent loads from its own files", h("div.score-parts", h("table", h("tbody", costs.map(row)))));
}
