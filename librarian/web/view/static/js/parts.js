// The pieces that several tabs lay out: cards, marked words, file diffs and empty states.

import { guide } from "./commands.js";
import { h } from "./dom.js";
import { clipped, counted, facts } from "./words.js";

const CONTEXT = 110; // characters that stay at each end of an unchanged stretch when a text is folded

export const badge = (word, tone = word) => h(`span.badge.tone-${tone.replaceAll(" ", "-")}`, word);
export const section = (title, ...body) => h("section.part", h("h3", title), body);
export const memoryLink = (id) => h("a.id", { href: `#/graph/${id}`, title: `Show ${id} in the graph` }, id);
export const callout = (tone, title, ...body) => h(`section.callout.tone-${tone}`, h("h3", title), h("div", body));

export const heading = (title, about, ...tools) => [h("div", h("h2", title), h("p.quiet", about)), tools];

export const sheetHeading = (title, about, ...aside) =>
  h("header.sheet-heading", h("div", h("h2", title), h("p.quiet", about)), aside);

export function meter(share, label) {
  const range = { "aria-valuenow": share, "aria-valuemin": 0, "aria-valuemax": 1 };
  return h("span.meter", { role: "meter", "aria-label": label, ...range, vars: { share } });
}

/** The sentences are ours, in the notation of `guide`. */
export function emptyState(title, ...sentences) {
  const moon = h("img", { src: "/static/icon.svg", alt: "", width: 56, height: 56 });
  const lines = sentences.filter(Boolean).map((line) => h("p", typeof line === "string" ? guide(line) : line));
  return h("div.empty", moon, h("h2", title), lines);
}

/** Removed words are struck and added ones underlined, so the diff reads without colour. */
export function marked(words, added) {
  const drawn = words.map(({ text, changed }) => (changed ? h(added ? "ins" : "del", text) : folded(text)));
  return h("p.words", { dir: "auto" }, drawn);
}

function folded(text) {
  const characters = [...text];
  if (characters.length < 4 * CONTEXT) return text;
  const part = (...range) => characters.slice(...range).join("");
  const fold = h("span.fold", { onclick: () => fold.parentElement.classList.add("unfolded") }, guide("… <zoom> shows all …"));
  return [part(0, CONTEXT), fold, h("span.middle", part(CONTEXT, -CONTEXT)), part(-CONTEXT)];
}

export function memoryCard(card, { label, tone, added = false, copies = 1 } = {}) {
  const { memory } = card;
  const draft = memory.id === "new";
  const about = facts(memory.type, memory.pinned && "pinned", memory.tags.map((tag) => `#${tag}`).join(" "));
  const fact = (name, ...value) => h("div", h("dt", name), h("dd", value));
  return h(
    `article.card.tone-${(tone ?? label).replaceAll(" ", "-")}.${memory.tracking ? "in-file" : ""}`,
    h(
      "header",
      badge(label, tone),
      memory.tracking && h("bdi.literal", { title: memory.source }, card.name),
      !draft && memoryLink(memory.id),
      copies > 1 && h("span.quiet", `and ${counted(copies - 1, "copy", "copies")}`),
      !draft && h("span.said", card.said === "undated" ? card.said : `said ${card.said}`),
    ),
    marked(card.words, added),
    h(
      "dl.facts",
      !draft && card.use && fact("Use", card.use),
      fact("Source", draft ? "an agent's session" : h("span", { title: memory.source }, card.source)),
      fact("Type", about),
      !draft && card.strength != null && fact("Strength", meter(card.strength, "Strength"), card.strength.toFixed(2)),
      memory.heading && fact("Under", clipped(memory.heading, 200)),
    ),
  );
}

export function fileDiffs(files) {
  const tones = { "-": "gone", "+": "come", " ": "same" };
  const line = ({ number, sign, text }) =>
    h(`div.line.${tones[sign]}`, h("span.number", number), h("span.sign", sign.replace("-", "−")), h("span", text));
  return files.map((file) =>
    h(
      "figure.file",
      h("figcaption", file.path, file.deleted && badge("deleted", "caution")),
      file.lines.map(line),
      file.more > 0 && h("p.quiet", `and ${counted(file.more, "more line")}`),
    ),
  );
}

/** One line for each memory, with a link to its place in the graph. */
export function memoryLines(list, aside = () => null) {
  const line = (memory) =>
    h(`li.${memory.state}`, memoryLink(memory.id), h("bdi.text", clipped(memory.text, 240)), aside(memory));
  return h("ul.lines", list.map(line));
}

/** A row of a list: a line of particulars, and under it the text. */
export const listRow = (top, text, faint) => [h("div.top", top), h(`div.text.${faint ? "quiet" : ""}`, h("bdi", text))];
