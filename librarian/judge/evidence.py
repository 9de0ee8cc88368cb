"""Says in plain words why the judge thinks so. A weight is the log-odds that a group of signals added."""

from collections import defaultdict
from collections.abc import Mapping

from librarian.domain.files import Role
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label
from librarian.judge.compare.clashes import clash_of, opening_of
from librarian.judge.compare.comparison import Comparison
from librarian.judge.forest import Odds
from librarian.judge.layout import section_of, standing
from librarian.judge.model import Judge
from librarian.judge.pairs import Pairs
from librarian.judge.rules import rulings
from librarian.judge.text.words import NAME, NEGATION, NUMBER, spell_out
from librarian.text.strings import one_line

_MOST = 4
_SLIGHT = 0.25  # log-odds; less is not worth a line
_MOST_OF_IT = 0.6
_WIDTH, _QUOTE = 40, 90  # characters of a name, and of a side of a conflict

# The signals behind each reason. Those not listed measure how much of the wording is shared.
_GROUPS = {
    "value_changed": """values_lost values_gained values_exchanged values_swapped values_differ number_changed
        rival_named names_exchanged literals_exchanged literal_likeness same_neighbour swaps words_swapped
        one_valued many_valued swapped_elsewhere lost_for_good gained_is_new was_still_said now_said_before
        program_changed""",
    "reversed": "negated denial opposites reversed switched",
    "announces_change": "announces disowns adds no_news as_well",
    "same_subject": """old_subject_kept new_subject_known same_subject old_head_kept new_head_known labels
        same_label label_echo opening opening_share other_subject rarest_shared shared_weight on_topic
        rare_terms names_shared literals_shared same_code crossed first_swap_at after_first_swap
        plain_swap_first events chained""",
    "different_qualifier": "other_qualifier lone_qualifier same_qualifier own_cases",
    "sibling": "argument_changed argument_added echoes",
    "written_together": "timing dated old_batch new_batch",
    "same_edit": "batch_rewrites same_edit",
    "closest": """best_rank worst_rank best_lead worst_lead lead_as_successor lead_as_predecessor
        lead_in_new_batch lead_in_old_batch above_crowd family""",
    "similar_meaning": "cosine closeness",
}
_GROUP_OF = {signal: group for group, signals in _GROUPS.items() for signal in signals.split()}
_PLACES = {
    "place": """one_file one_section same_last_heading parallel_headings headings_name_code follows_heading
        heading_said old_depended_on new_depended_on table_rows other_row template""",
    "roles": "logs statuses dated_entries",
}
_PLACE_OF = {signal: group for group, signals in _PLACES.items() for signal in signals.split()}
_ROLES = {
    Role.INSTRUCTIONS: "instructions",
    Role.INDEX: "an index",
    Role.TOPIC: "notes on a topic",
    Role.STATUS: "notes on open work",
    Role.LOG: "a log",
}
# The reasons whose words do not depend on the pair. `_Wording` has the others.
_FIXED_WORDS = {
    "entries": "lines of a document often just look alike",
    "crowd": "dozens of memories follow this pattern",
    "chained": "one ends with what the other starts from",
    "no_news": "one only mentions what was, or what might have been",
    "as_well": "the later one adds to the earlier",
    "events": "each reports an event of its own day",
}
_LIKENESS = ("similar_meaning", "same_wording")  # one of these says enough
_WHAT_CHANGED = ("value_changed", "reversed", "announces_change")


class Reasons:
    """The weight of each group of signals, for a batch of pairs."""

    def __init__(self, judge: Judge, pairs: Pairs, nli: Odds) -> None:
        self.pairs = pairs
        self.related = _grouped(judge.contributions(pairs.signals))
        self.related |= {name: odds.tolist() for name, odds in (rulings(pairs) | {"nli": nli}).items()}
        self.conflict = _grouped(judge.conflict.contributions(pairs.signals))


def explain(pair: Comparison, label: Label, reasons: Reasons, row: int) -> tuple[Evidence, ...]:
    """For a conflict, the two things said and their subject first. Then the strongest reasons either way."""
    conflict = label in (Label.UPDATE, Label.CONTESTED)
    wording = _Wording(pair, label, reasons.pairs, row)
    weights = {group: column[row] for group, column in reasons.related.items()}
    leading: list[Evidence] = []
    others: list[Evidence] = []
    if conflict:
        for group in reasons.conflict.keys() & _WHAT_CHANGED:
            weights[group] = weights.get(group, 0.0) + reasons.conflict[group][row]
        leading += _named_clash(pair, label, weights.pop("value_changed", 0), weights.pop("same_subject", 0))
    for group, weight in weights.items():
        leads = conflict and group in _WHAT_CHANGED
        if (leads or abs(weight) >= _SLIGHT) and (detail := wording.of(group, leads or weight > 0)):
            (leading if leads else others).append(Evidence(group, detail, round(weight, 2)))
    others.sort(key=lambda reason: -abs(reason.weight))
    alike = [reason for reason in others if reason.signal in _LIKENESS]
    found = tuple(reason for reason in leading + others if reason not in alike[1:])[:_MOST]
    return found or (Evidence("similar_meaning", wording.similar_meaning(True), 0.0),)


def line_evidence(
    old: Memory, new: Memory, pair: Comparison, label: Label, gains: Mapping[str, float]
) -> tuple[Evidence, ...]:
    """For two lines of files. `gains` are the log-odds that each signal added."""
    weights: defaultdict[str, float] = defaultdict(float)
    for signal, gain in gains.items():
        weights[_PLACE_OF.get(signal) or _GROUP_OF.get(signal, "same_wording")] += gain
    if label is Label.DUPLICATE:
        wording = sum(weight for group, weight in weights.items() if group not in _PLACES)
        leading = [Evidence("same_wording", _repetition(pair), round(wording, 2))]
    else:
        leading = _named_clash(
            pair, label, weights["value_changed"] + weights["reversed"], weights["same_subject"]
        )
    places = [
        Evidence(group, detail, round(weights[group], 2))
        for group, detail in _places(old, new).items()
        if abs(weights[group]) >= _SLIGHT
    ]
    return (*leading, *sorted(places, key=lambda reason: -abs(reason.weight)))[:_MOST]


def _repetition(pair: Comparison) -> str:
    if pair.lost:
        own = spell_out(word.text for word in pair.lost)
        return f'the one that stays says the same, without "{_short(own)}"'
    return "one says all that the other does" if pair.gained else "the same words"


def _places(old: Memory, new: Memory) -> dict[str, str]:
    where = "in one file, under different headings" if old.source == new.source else "in two files"
    roles = " and ".join(dict.fromkeys(_ROLES[standing(memory).role] for memory in (old, new)))
    return {
        "place": "in one section" if section_of(old) == section_of(new) else where,
        "roles": f"kind of text: {roles}",
    }


def _named_clash(pair: Comparison, label: Label, of_change: float, of_subject: float) -> list[Evidence]:
    """The two things said, and what they are said of, with these weights."""
    clash = clash_of(pair)
    arrow = " → " if label is Label.UPDATE else " / "
    sides = (_short(side, _QUOTE) for side in (clash.was, clash.now))
    change = arrow.join(side if clash.is_value else f'"{side}"' for side in sides)
    if clash.subject:
        subject = f'both are about "{_short(clash.subject)}"'
    else:
        subject = "both seem to be about one thing: " + " / ".join(map(opening_of, (pair.old, pair.new)))
    return [
        Evidence("value_changed", change, round(of_change, 2)),
        Evidence("same_subject", subject, round(of_subject, 2)),
    ]


def _grouped(contributions: Mapping[str, Odds]) -> dict[str, list[float]]:
    total: dict[str, Odds] = {}
    for signal, gain in contributions.items():
        group = _GROUP_OF.get(signal, "same_wording")
        total[group] = total.get(group, 0.0) + gain
    return {group: total[group].tolist() for group in (*_GROUPS, "same_wording") if group in total}


class _Wording:
    """A method for each group: its words when it argues for acting or against, or None if there are none."""

    def __init__(self, pair: Comparison, label: Label, pairs: Pairs, row: int) -> None:
        self._pair, self._label, self._pairs, self._row = pair, label, pairs, row

    def of(self, group: str, agrees: bool) -> str | None:
        return _FIXED_WORDS.get(group) or getattr(self, group)(agrees)

    def _signal(self, name: str) -> float:
        return float(self._pairs.signals[name][self._row])

    def value_changed(self, agrees: bool) -> str | None:
        pair = self._pair
        for word in pair.shared if agrees and self._label is Label.DUPLICATE else ():
            if word.sort is NUMBER and word.text != (other := pair.new.by_key[word.key].text):
                return f"{_short(word.text)} is the same as {_short(other)}"
        return None

    def reversed(self, agrees: bool) -> str | None:
        pair = self._pair
        if not agrees or self._label is Label.DUPLICATE:
            return None
        if bool(pair.old.negations) != bool(pair.new.negations) and (pair.denial or pair.reversed):
            word = next(word for word in pair.old.words + pair.new.words if word.sort is NEGATION)
            return f'only one of them says "{word.text.lower()}"'
        return None

    def announces_change(self, agrees: bool) -> str | None:
        old, new = self._pair.old, self._pair.new
        cues = [cue for cue in new.changed + new.present if cue not in old.changed + old.present]
        return (
            f'"{cues[0]}" announces a change'
            if cues and agrees and self._label is not Label.DUPLICATE
            else None
        )

    def same_subject(self, agrees: bool) -> str | None:
        pair = self._pair
        if not agrees:
            return "they may be about different things"
        if self._signal("contained") >= _MOST_OF_IT:
            return None  # the wording says it all
        telling = sorted(pair.shared, key=lambda word: (word.sort < NAME, -len(word.text)))
        named = [f'"{_short(word.text)}"' for word in telling[:2] if len(word.text) > 1]
        return f"both mention {' and '.join(named)}" if named else None

    def different_qualifier(self, agrees: bool) -> str | None:
        if agrees:
            return None
        if self._pair.qualifiers:
            return "different cases: " + " / ".join(self._pair.qualifiers[0])
        return "each names a case of its own" if self._signal("own_cases") == 2 else None

    def headings(self, agrees: bool) -> str | None:
        old, new = (str(side[self._row].heading) for side in (self._pairs.old, self._pairs.new))
        return "under different headings: " + " / ".join(_short(path.split(" > ")[-1]) for path in (old, new))

    def sibling(self, agrees: bool) -> str | None:
        return None if agrees else "they look like two entries of one list"

    def written_together(self, agrees: bool) -> str | None:
        return "they were written together" if self._signal("timing") < 0 and not agrees else None

    def same_edit(self, agrees: bool) -> str | None:
        edited = agrees and self._signal("batch_rewrites") > 0
        return "other lines were reworded at the same moment" if edited else None

    def closest(self, agrees: bool) -> str | None:
        mutual = self._signal("worst_rank") == 0
        if agrees:
            return "each is the other's closest memory" if mutual and self._signal("scope_size") > 2 else None
        return None if mutual else "other memories are just as close"

    def similar_meaning(self, agrees: bool) -> str:
        return f"{'' if agrees else 'only '}{min(max(self._signal('cosine'), 0), 0.99):.0%} alike in meaning"

    def same_wording(self, agrees: bool) -> str | None:
        pair = self._pair
        if not agrees:
            return "few words in common" if self._signal("contained") < 0.5 else None
        if self._label is Label.DUPLICATE and not (pair.lost and pair.gained):
            return "one says all that the other does" if pair.lost or pair.gained else "the same words"
        return "most of the wording is the same" if self._signal("contained") >= _MOST_OF_IT else None

    def nli(self, agrees: bool) -> str | None:
        if not agrees:
            return "the NLI model thinks that both may hold"
        if self._label in (Label.UPDATE, Label.CONTESTED):
            return "the NLI model reads them as a conflict"
        return "the NLI model reads them as one fact" if self._label is Label.DUPLICATE else None


def _short(text: str, width: int = _WIDTH) -> str:
    return one_line(text, width)
