"""Turns judged pairs into proposals: paraphrases into one merge, and A → B → C into one chain."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier
from librarian.domain.proposal import Action, Operation, Proposal
from librarian.dream.order import said_order
from librarian.dream.proposals.chains import Succession

Apart = Callable[[str, str], bool]
"""Whether the operator has said that two memories are to be left apart."""

MAX_MEMBERS = 12  # more than this cannot be weighed at a glance
_SURE = 0.8  # a link below this needs a second one before it may lengthen a proposal, and so spoil it
_EVIDENCE_PER_LINK = 2  # in a proposal of several links
_MOST_EVIDENCE = 5
_ACTIONS = {Label.DUPLICATE: Action.MERGE, Label.UPDATE: Action.SUPERSEDE, Label.CONTESTED: Action.RESOLVE}


def route(memories: Mapping[str, Memory], links: Iterable[Link], apart: Apart) -> list[Proposal]:
    """Proposals for the links. No proposal holds a pair that is to be left `apart`."""
    links = [link for link in links if not apart(link.loser, link.winner)]
    ids = sorted({id for k in links for id in (k.loser, k.winner)}, key=lambda id: said_order(memories[id]))
    place = {id: place for place, id in enumerate(ids)}
    best_first = sorted(links, key=lambda k: (-k.verdict.score, place[k.loser], place[k.winner]))
    likely = [link for link in best_first if link.verdict.tier is Tier.LIKELY]
    sure = [link for link in _labelled(likely, Label.DUPLICATE) if link.verdict.score >= _SURE]
    succession = Succession(memories)
    succession.join(sure)
    succession.join_paraphrases(sure)
    rest = succession.between_clusters(likely)
    succession.join(_labelled(rest, Label.UPDATE, Label.DUPLICATE))
    succession.join_paraphrases(_labelled(rest, Label.DUPLICATE))

    linked = {(k.loser, k.winner) for k in (*best_first, *succession.steps.values())}

    def belong(link: Link, left: Sequence[str], right: Sequence[str]) -> bool:
        between = [(a, b) for a in left for b in right]
        if any(apart(*pair) for pair in between):
            return False
        if link.verdict.score >= _SURE:
            return True
        return sum((a, b) in linked or (b, a) in linked for a, b in between) >= min(len(between), 2)

    updates_from = _by_loser(_labelled(rest, Label.UPDATE))
    trees = [
        _in_sequence(tree, updates_from, memories) for tree in _gather(succession.steps.values(), belong)
    ]
    retired = succession.steps.keys()
    contested = [k for k in _labelled(rest, Label.CONTESTED) if retired.isdisjoint((k.loser, k.winner))]
    rivals = {frozenset((link.loser, link.winner)) for link in contested}
    contests = _gather(
        contested,
        lambda _, left, right: all(
            frozenset((a, b)) in rivals and not apart(a, b) for a in left for b in right
        ),
    )
    doubts = _doubts((link for link in best_first if link.verdict.tier is Tier.MAYBE), succession)
    groups = [*trees, *contests, *([link] for link in doubts)]
    proposals = [_propose(group, memories, place) for group in groups]
    return [proposal for proposal in proposals if len(proposal.memories) > 2 or not apart(*proposal.members)]


def _labelled(links: Iterable[Link], *labels: Label) -> list[Link]:
    return [link for link in links if link.verdict.label in labels]


def _gather(
    links: Iterable[Link], belong: Callable[[Link, Sequence[str], Sequence[str]], bool]
) -> list[list[Link]]:
    """Connected links whose memories `belong` together. A link that would spoil that stands alone."""
    members: dict[str, list[str]] = {}
    joined, alone = [], []
    for link in links:
        left, right = (members.setdefault(id, [id]) for id in (link.loser, link.winner))
        if left is right:
            continue
        if len(left) + len(right) <= MAX_MEMBERS and belong(link, left, right):
            left.extend(right)
            members.update(dict.fromkeys(right, left))
            joined.append(link)
        else:
            alone.append([link])
    groups = defaultdict(list)
    for link in joined:
        groups[members[link.loser][0]].append(link)
    return [*groups.values(), *alone]


def _by_loser(links: Iterable[Link]) -> dict[str, list[Link]]:
    index = defaultdict(list)
    for link in links:
        index[link.loser].append(link)
    return index


def _in_sequence(
    tree: list[Link], updates_from: Mapping[str, list[Link]], memories: Mapping[str, Memory]
) -> list[Link]:
    """Point each update at the next thing said, so that A → C beside B → C reads A → B → C."""
    if len(tree) == 1:
        return tree
    steps = {link.loser: link for link in tree}

    def leads_to(start: str, end: str) -> bool:
        while start != end and start in steps:
            start = steps[start].winner
        return start == end

    for link in tree:
        if link.verdict.label is Label.UPDATE:
            nearer = [
                other
                for other in updates_from[link.loser]
                if other.winner in steps and not leads_to(other.winner, link.loser)
            ]
            steps[link.loser] = min([link, *nearer], key=lambda k: said_order(memories[k.winner]))
    return list(steps.values())


def _doubts(links: Iterable[Link], succession: Succession) -> Iterator[Link]:
    """Doubtful links stay pairs, one a memory, so that they cannot spoil a likely proposal."""
    taken = set(succession.steps)
    for link in links:
        if link.loser not in taken and succession.root(link.winner) != link.loser:
            taken.add(link.loser)
            yield link


def _propose(links: Sequence[Link], memories: Mapping[str, Memory], place: Mapping[str, int]) -> Proposal:
    """`place` is each memory's in the order of saying."""
    if len(links) == 1:  # a pair keeps all its evidence
        lead, ids = links[0].verdict, {links[0].loser, links[0].winner}
        score, evidence = lead.score, lead.evidence
    else:
        links = sorted(links, key=lambda link: place[link.loser])
        ids, score = {id for k in links for id in (k.loser, k.winner)}, min(k.verdict.score for k in links)
        telling = [link for link in links if link.verdict.label is not Label.DUPLICATE] or links
        lead = telling[-1].verdict
        reasons = {e.detail: e for link in telling for e in link.verdict.evidence[:_EVIDENCE_PER_LINK]}
        evidence = tuple(reasons.values())[-_MOST_EVIDENCE:]
    operations = [
        Operation(_ACTIONS[k.verdict.label], k.loser, k.winner)
        for k in links
        if k.verdict.label is not Label.CONTESTED
    ]
    staying = ids.difference([op.memory for op in operations])
    return Proposal(
        action=_ACTIONS[lead.label],
        label=lead.label,
        score=score,
        memories=tuple([memories[id] for id in sorted(ids, key=place.__getitem__)]),
        keep=min(staying, key=place.__getitem__) if operations else None,
        evidence=evidence,
        operations=tuple(operations),
        tier=lead.tier,
        group=lead.substitution if lead.label is not Label.CONTESTED else None,
    )
