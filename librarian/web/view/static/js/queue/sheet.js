// Lays out a proposal's sheet: the change, the reasons, and exactly what accepting will do.

import { guide } from "../commands.js";
import { h } from "../dom.js";
import { badge, callout, fileDiffs, marked, memoryCard, memoryLink, section, sheetHeading } from "../parts.js";
import { counted, facts, figure } from "../words.js";

export function proposalDetail(sheet) {
  const { row, heading, edit } = sheet;
  const tags = [badge(row.action), heading.marks.map((mark) => badge(mark, "caution")), heading.basis && badge(heading.basis, "quiet")];
  const about = facts(heading.place && heading.question, row.id, ...heading.about);
  const notes = sheet.notes.map((each) => note(each, sheet.effect.files));
  const change = edit ? [editedLine(sheet), edit.proof && callout("notice", "Why", h("p", h("bdi", edit.proof)))] : members(sheet);
  return [
    sheetHeading(h("bdi", { title: heading.place }, heading.title), [tags, about]),
    // A chain may be long, and what accepting does must stay in sight.
    sheet.size > 2 || row.state !== "pending" ? [notes, change] : [change, notes],
    h("div.beside", !edit && evidence(sheet.evidence), group(sheet)),
  ];
}

function note({ label, tone, text, advice, with_diff: withDiff }, files) {
  return callout(tone, label, h("p", text, " ", guide(advice)), withDiff && fileDiffs(files));
}

function editedLine({ edit, members: own }) {
  const card = (label, tone, pieces, added, ...aside) =>
    h(`article.card.tone-${tone}`, h("header", badge(label, tone), aside), marked(pieces.map(([text, changed]) => ({ text, changed })), added));
  return h(
    "div.stack",
    card("line", "bad", edit.wrong, false, own.map(({ card: { memory } }) => memoryLink(memory.id))),
    edit.right.length > 0 && card(edit.right_label.toLowerCase(), "good", edit.right, true),
  );
}

function members({ members: shown, size, paired }) {
  const cards = shown.map(({ card, fate, goes, copies }) => memoryCard(card, { label: fate, added: !goes, copies }));
  const hidden = size - shown.reduce((sum, member) => sum + member.copies, 0);
  if (!paired) return h("div.stack", cards, hidden > 0 && h("p.quiet", `and ${figure(hidden)} more`));
  const way = shown[1].fate === "keep" ? "→" : shown[0].fate === "keep" ? "←" : "or";
  return h("div.pair", cards[0], h("span.way", { "aria-hidden": "true" }, way), cards[1]);
}

function evidence(reasons) {
  const line = ({ detail, weight }) => {
    const marks = Math.min(3, 1 + Math.floor(Math.abs(weight)));
    const [mark, tone, side] = weight > 0 ? ["▲", "good", "for"] : ["▼", "bad", "against"];
    const label = weight ? `${["slightly", "clearly", "strongly"][marks - 1]} ${side}` : "neither for nor against";
    const sign = { role: "img", "aria-label": label, title: label };
    return h("li", h(`span.weight.${weight ? tone : "quiet"}`, sign, weight ? mark.repeat(marks) : "·"), h("bdi", detail));
  };
  return reasons.length > 0 && section("Why", h("ul.evidence", reasons.map(line)));
}

function group({ row, peers, group: substitution }) {
  if (!peers.length) return null;
  const more = row.group_size - 1 - peers.length;
  return section(
    ["The same change: ", h("bdi.literal", substitution)],
    h("ul.lines", peers.map((peer) => h("li", h("bdi.text", peer.text), h("span.id", peer.id)))),
    more > 0 && h("p.quiet", `and ${counted(more, "more proposal")}`),
  );
}
