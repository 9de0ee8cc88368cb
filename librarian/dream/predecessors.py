"""A new memory mostly replaces one old one. Others that look like its predecessor are that one's siblings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from librarian.domain.pairs import Evidence, Label, Link, Tier
from librarian.judge.verdicts import MAYBE

_SURE = 0.8  # from this score on, an update stands whatever else its winner replaces
_SHARE_LEFT = 0.5  # of a score; in the labelled stores, about a third of these updates were real


def outmatched(links: Sequence[Link]) -> dict[tuple[str, str], Link]:
    """The unsure updates whose winner has a likelier predecessor, made doubtful. By loser and winner.

    Two predecessors with a likely link of their own are versions of one thing, and do not compete.
    """
    likely = [link for link in links if link.verdict.tier is Tier.LIKELY]
    updates = defaultdict(list)
    for link in likely:
        if link.verdict.label is Label.UPDATE:
            updates[link.winner].append(link)
    linked = {pair for k in likely for pair in ((k.loser, k.winner), (k.winner, k.loser))}
    return {
        (link.loser, link.winner): _doubted(link)
        for rivals in updates.values()
        for link in rivals
        if link.verdict.score < _SURE
        and any(k.verdict.score > link.verdict.score and (k.loser, link.loser) not in linked for k in rivals)
    }


def _doubted(link: Link) -> Link:
    was = link.verdict.score
    score = round(max(was * _SHARE_LEFT, MAYBE), 4)
    weight = round(math.log(score / (1 - score) * (1 - was) / was), 2)
    reason = Evidence("outmatched", "the later memory more likely replaces another", weight)
    verdict = replace(link.verdict, score=score, tier=Tier.MAYBE, evidence=(*link.verdict.evidence, reason))
    return replace(link, verdict=verdict)
