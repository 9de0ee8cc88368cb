// A proposal's detail: the memories, the reasons, and exactly what accepting will do.

import { guide } from "../commands.js";
import { h } from "../dom.js";
import { badge, callout, fileDiffs, marked, memoryCard, memoryLink, meter, section, sheetHeading } from "../parts.js";
import { capital, clipped, counted, day, facts, figure, memories, minute, percent } from "../words.js";

const MOST_SENTENCES = 12;
const QUESTIONS = {
  supersede: "A later memory replaces an earlier one",
  merge: "These say the same thing",
  resolve: "These cannot both hold",
  archive: "This memory may no longer be needed",
  add: "Something worth remembering",
  notice: "A project's line contradicts a global one",
};

export function proposalDetail(sheet) {
  if (sheet.edit) return editDetail(sheet);
  const { row } = sheet;
  const about = facts(
    row.id,
    clipped(sheet.scope, 60),
    sheet.size > 2 && memories(sheet.size),
    row.snoozed_until && `snoozed until ${day(row.snoozed_until)}`,
  );
  const sure = h("div.sure", h("span", h("b", percent(sheet.score)), " sure"), meter(sheet.score, "Confidence"));
  const effect = row.state === "pending" && outcome(sheet);
  const isOpinion = sheet.kind === "opinion";
  const kind = isOpinion ? badge("a model's opinion", "caution") : sheet.kind && badge(sheet.kind, "quiet");
  const tags = [badge(row.action), kind, doubt(sheet)];
  let question = QUESTIONS[row.action];
  if (row.action === "archive" && sheet.size > 1) question = "These may no longer be needed";
  if (row.action === "notice" && isOpinion) question = "One of these may need rewording";
  return [
    sheetHeading(question, [tags, about], row.action !== "archive" && !sheet.filed_by && !isOpinion && sure),
    row.state !== "pending" && settled(sheet),
    // A chain may be long, and what accepting does must stay in sight.
    sheet.size > 2 ? [effect, members(sheet)] : [members(sheet), effect],
    h("div.beside", evidence(sheet.evidence), group(sheet)),
  ];
}

function doubt({ filed_by: filer, tier }) {
  return filer ? badge(`filed by ${filer}`, "caution") : tier === "maybe" && badge("maybe", "caution");
}

/** A line that a rule finds fault with. It is drawn from its data alone, so a new rule needs nothing here. */
function editDetail(sheet) {
  const { row, edit, members: own } = sheet;
  const tags = [badge(edit.kind, "edit"), doubt(sheet)];
  const about = facts(row.id, edit.title, clipped(sheet.scope, 60), row.snoozed_until && `snoozed until ${day(row.snoozed_until)}`);
  const card = (label, tone, pieces, added, ...aside) =>
    h(`article.card.tone-${tone}`, h("header", badge(label, tone), aside), marked(pieces.map(([text, changed]) => ({ text, changed })), added));
  return [
    sheetHeading(h("bdi", { title: edit.place }, edit.short_place), [tags, about]),
    row.state !== "pending" && settled(sheet),
    h(
      "div.stack",
      card("line", "bad", edit.wrong, false, own.map(({ card: { memory } }) => memoryLink(memory.id))),
      edit.right.length > 0 && card(edit.right_label.toLowerCase(), "good", edit.right, true),
    ),
    edit.proof && callout("notice", "Why", h("p", h("bdi", edit.proof))),
    row.state === "pending" && editOutcome(sheet),
    group(sheet),
  ];
}

function editOutcome({ edit, effect }) {
  const result = effect.obstacle ? h("p", effect.obstacle) : [h("p", effect.sentences.join(" ")), fileDiffs(effect.files)];
  if (edit.has_fix) return callout(effect.obstacle ? "caution" : "accent", "If accepted", result);
  return [callout("caution", "Your call", h("p", guide(edit.advice))), edit.removable && callout("accent", "If removed", result)];
}

/** Why a proposal that is no longer pending cannot be decided. */
export function whySettled({ row, decision, effect }) {
  if (row.state === "outdated") return `${row.id} is outdated: ${effect.obstacle}`;
  return `${row.id} was ${row.state} by ${decision.actor} at ${minute(decision.at)} (${decision.id}).`;
}

const settled = (sheet) => callout(sheet.row.state, capital(sheet.row.state), h("p", whySettled(sheet)));

function members({ members: shown, size, fewest }) {
  const cards = shown.map(({ card, fate, goes, copies }) => memoryCard(card, { label: fate, added: !goes, copies }));
  const hidden = size - shown.reduce((sum, member) => sum + member.copies, 0);
  if (size !== 2 || fewest < 2) return h("div.stack", cards, hidden > 0 && h("p.quiet", `and ${figure(hidden)} more`));
  const way = shown[1].fate === "keep" ? "→" : shown[0].fate === "keep" ? "←" : "or";
  return h("div.pair", cards[0], h("span.way", { "aria-hidden": "true" }, way), cards[1]);
}

function outcome({ row, effect, keep, size, fewest }) {
  if (row.action === "resolve" && !keep) {
    return callout("caution", "Your call", h("p", guide("Nothing shows which is later. Press <accept> to keep one, or both.")));
  }
  if (row.action === "notice") {
    const advice = "An agent loads both. <accept> only acknowledges it; <edit> edits one of the lines.";
    return callout("notice", "Notice", h("p", guide(advice)));
  }
  if (effect.needs_edit) {
    const next = h("p", guide("<accept> opens the editor on "), `${effect.needs_edit}.`);
    return callout("caution", "Needs edit", h("p", effect.obstacle), next);
  }
  if (effect.obstacle) return callout("caution", "If accepted", h("p", effect.obstacle));
  const sentences = [...effect.sentences];
  if (sentences.length > MOST_SENTENCES) {
    const gone = sentences.length - MOST_SENTENCES;
    sentences.splice(MOST_SENTENCES / 2, gone, `So it goes for ${figure(gone)} more.`);
  }
  const adjust = size > fewest && h("p.quiet", guide(`${keep ? "<other> picks another survivor; " : ""}<leaveOut> leaves a member out.`));
  return [
    callout("accent", "If accepted", h("p", sentences.join(" ")), fileDiffs(effect.files), adjust),
    effect.careful && callout("caution", "Careful", h("p", effect.careful)),
  ];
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
    h("ul.lines", peers.map((peer) => h("li", h("span.id", peer.id), h("bdi.text", peer.text)))),
    more > 0 && h("p.quiet", `and ${counted(more, "more proposal")}`),
    h("p.quiet", guide(`<acceptGroup> accepts and <rejectGroup> rejects all ${figure(row.group_size)}.`)),
  );
}
