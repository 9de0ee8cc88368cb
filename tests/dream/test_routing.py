from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier, Verdict
from librarian.dream.proposals.build import MAX_MEMBERS, route

START = datetime(2026, 1, 1, tzinfo=UTC)
MEMORIES = {
    id: Memory(id=id, text=f"note {id}", created_at=START + timedelta(days=day))
    for day, id in enumerate("abcdefghijklmnopqrst")
}


def link(ids, label=Label.UPDATE, score=0.9, **fields):
    return Link(*ids, Verdict(label=label, score=score, **fields))


def routed(*links, apart=()):
    proposals = route(MEMORIES, links, lambda *ids: "".join(sorted(ids)) in apart)
    return sorted((p.action, "".join(m.id for m in p.memories), p.keep) for p in proposals)


def test_a_chain_is_one_proposal_whose_steps_follow_time():
    (chain,) = route(MEMORIES, [link("ac", score=0.99), link("ab"), link("bc")], lambda *_: False)
    assert [(op.memory, op.into) for op in chain.operations] == [("a", "b"), ("b", "c")]


def test_three_paraphrases_are_one_merge():
    assert routed(link("ab", Label.DUPLICATE), link("ac", Label.DUPLICATE)) == [("merge", "abc", "c")]


def test_an_update_retires_every_copy_of_the_old():
    assert routed(link("ab", Label.DUPLICATE), link("ac")) == [("supersede", "abc", "c")]


def test_a_weak_link_does_not_lengthen_a_sure_proposal_unless_another_backs_it():
    links = link("ab", score=0.55), link("bc")
    assert routed(*links) == [("supersede", "ab", "b"), ("supersede", "bc", "c")]
    assert routed(*links, link("ac", score=0.3, tier=Tier.MAYBE)) == [("supersede", "abc", "c")]


def test_a_contest_holds_only_memories_that_all_contest_each_other():
    contests = [link(ids, Label.CONTESTED) for ids in ("ab", "bc", "ac", "cd")]
    assert routed(*contests) == [("resolve", "abc", None), ("resolve", "cd", None)]


def test_a_rejected_pair_does_not_return_inside_a_chain():
    assert routed(link("ab"), link("bc"), apart={"ac"}) == [
        ("supersede", "ab", "b"),
        ("supersede", "bc", "c"),
    ]


def test_a_substitution_names_the_group():
    (proposal,) = route(MEMORIES, [link("ab", substitution="bun → pnpm")], lambda *_: False)
    assert proposal.group == "bun → pnpm"


@st.composite
def any_links(draw):
    pairs = draw(
        st.sets(st.frozensets(st.sampled_from(sorted(MEMORIES)), min_size=2, max_size=2), max_size=40)
    )
    links = []
    for ids in sorted(map(sorted, pairs)):
        label = draw(st.sampled_from([Label.UPDATE, Label.DUPLICATE, Label.CONTESTED]))
        score = draw(st.sampled_from([0.3, 0.6, 0.9]))
        ids = ids[::-1] if label is Label.DUPLICATE and draw(st.booleans()) else ids
        links.append(link(ids, label, score, tier=Tier.MAYBE if score < 0.5 else Tier.LIKELY))
    return links


@given(any_links(), st.randoms())
def test_any_links_give_sound_proposals_in_any_order(links, random):
    proposals = route(MEMORIES, links, lambda *_: False)
    assert route(MEMORIES, random.sample(links, len(links)), lambda *_: False) == proposals
    retired = [op.memory for proposal in proposals for op in proposal.operations]
    assert len(retired) == len(set(retired))
    for proposal in proposals:
        assert 2 <= len(proposal.memories) <= MAX_MEMBERS
        steps = {op.memory: op.into for op in proposal.operations}
        for id in steps:
            for _ in steps:
                id = steps.get(id, id)
            assert id == proposal.keep
