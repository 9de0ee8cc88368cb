import pytest

from librarian.domain.pairs import Label, Tier
from librarian.dream.proposals.chains import outmatched
from librarian.judge.verdicts import MAYBE
from librarian.library import QueueFilter
from replay.evaluate.labelled import read_stores
from replay.tuning_gain import stock
from tests.dream.test_examiner import STORES
from tests.dream.test_routing import link


def test_of_two_strangers_only_the_likelier_gives_way_to_one_memory():
    (doubted,) = outmatched([link("ac", score=0.95), link("bc", score=0.45)]).values()
    assert (doubted.loser, doubted.verdict.tier, doubted.verdict.score) == ("b", Tier.MAYBE, MAYBE)
    assert doubted.verdict.evidence[-1].weight < 0


def test_one_memory_may_surely_replace_several():
    assert not outmatched([link("ac", score=0.95), link("bc", score=0.85)])


def test_versions_of_one_thing_do_not_compete():
    rivals = link("ac", score=0.95), link("bc", score=0.6)
    assert not outmatched([*rivals, link("ab", Label.DUPLICATE, score=0.6)])
    assert outmatched([*rivals, link("ab", score=0.3, tier=Tier.MAYBE)])


def test_a_second_night_doubts_no_more_than_the_first():
    links = [link("ac", score=0.6), link("bc", score=0.95), link("ab", score=0.5), link("db", score=0.7)]
    doubted = outmatched(links)
    assert list(doubted) == [("a", "b")]
    assert not outmatched([doubted.get((k.loser, k.winner), k) for k in links])


def test_copies_of_a_stale_line_and_a_paraphrase_of_the_new_are_no_rivals():
    assert not outmatched([link("ad", score=0.6), link("bd", score=0.6), link("cd", Label.DUPLICATE, 0.99)])


@pytest.mark.long
def test_accepting_the_likelier_update_does_not_queue_its_rival(library):
    def doubted():
        maybes = library.queue.pending(QueueFilter(tier=Tier.MAYBE))
        return {p.members for p in maybes if p.evidence[-1].signal == "outmatched"}

    stock(library, [store for store in read_stores([STORES]) if store.name in ("oncall", "research")])
    library.dream()
    before = doubted()
    touched = set().union(*before)
    for proposal in library.queue.pending():
        if proposal.keep in touched:
            library.queue.accept(proposal.id)
    library.dream()
    assert before and doubted() == before
