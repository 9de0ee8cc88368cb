import random
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pytest

from librarian.domain.memory import Memory
from librarian.domain.proposal import refusal
from librarian.dream import planner
from librarian.dream.proposals.skip_unchanged import LinkedGroups
from librarian.library import Library, QueueFilter, Refused
from librarian.text.strings import exact_digest
from replay.bench.synthetic import synthetic_records
from replay.scratch import defaults_with

EVERY_PROPOSAL = QueueFilter(tier=None)


@pytest.fixture
def dreamer(tmp_path, clock):
    return Library(tmp_path / "dreamer", settings=defaults_with(nli="off"), clock=clock)


def test_a_night_routes_only_the_groups_that_have_changed(dreamer, monkeypatch):
    texts = [f"The API listens on port {n}." for n in (80, 90)] + [
        f"Logs are kept for {n} days." for n in (7, 9)
    ]
    records = (replace(r, text=text, scope=None) for r, text in zip(synthetic_records(), texts, strict=False))
    dreamer.import_records(records, source="notes")
    assert len(dreamer.dream().proposed) == 2
    routed, route = [], planner.route
    monkeypatch.setattr(
        planner, "route", lambda m, links, apart: routed.extend(links) or route(m, links, apart)
    )
    dreamer.dream()
    assert routed == []
    dreamer.memories.pin("m3")
    dreamer.dream()
    dreamer.dream()
    assert [(link.loser, link.winner) for link in routed] == [("m3", "m4")]


def test_links_that_a_reindex_found_and_did_not_file_are_filed_by_the_next_dream(library, say):
    say("The API listens on port 80.", "The API listens on port 90.")
    library.upkeep.reindex()
    assert len(library.dream().proposed) == 1


def test_a_group_is_routed_again_when_a_refusal_of_its_texts_is_withdrawn():
    memories = {id: Memory(id=id, text=f"Use {id}.") for id in "abcd"}
    pairs, no = [("a", "b"), ("c", "d")], refusal("global", exact_digest("Use a."), exact_digest("Use b."))
    digests = LinkedGroups(pairs, memories, [no]).digests((), [])
    assert LinkedGroups(pairs, memories, [no]).unchanged(digests, (), []) == set("abcd")
    assert LinkedGroups(pairs, memories, []).unchanged(digests, (), []) == set("cd")


@pytest.mark.slow
def test_whatever_the_operator_does_skipping_changes_no_plan(dreamer, monkeypatch):
    rng, records, plan_dream, compared = random.Random(0), synthetic_records(), planner.plan_dream, []

    def both_ways(snapshot, *rest):
        plan, examination = plan_dream(snapshot, *rest)
        in_full, _ = plan_dream(replace(snapshot, group_digests={}), *rest)
        assert replace(plan, group_digests={}) == replace(in_full, group_digests={})
        compared.append(
            (len(plan.group_digests) < len(in_full.group_digests), bool(plan.filings), bool(plan.rescored))
        )
        return plan, examination

    def member(proposal):
        return rng.choice(proposal.memories)

    monkeypatch.setattr(planner, "plan_dream", both_ways)
    dreamer.import_records(islice(records, 250), source="first")
    memories, queue, history = dreamer.memories, dreamer.queue, dreamer.history
    deeds = [
        lambda p: queue.reject(p.id),
        lambda p: queue.accept(p.id, keep=member(p).id),
        lambda p: memories.pin(member(p).id),
        lambda p: memories.archive(member(p).id),
        lambda p: memories.edit(member(p).id, member(p).text + " Ask first."),
        lambda p: memories.add(member(p).text, scope=p.scope),
        lambda p: dreamer.recall(member(p).text, scope=p.scope),
        lambda p: history.rollback(rng.choice(history.log()[:4]).id),
        lambda p: dreamer.import_records(islice(records, 5), source=p.id),
    ]
    dreamer.dream()
    for _ in range(8):
        for deed in rng.sample(deeds, 5):
            with suppress(Refused):
                deed(rng.choice(queue.pending(EVERY_PROPOSAL)))
        dreamer.dream()
    assert all(map(any, zip(*compared, strict=True)))
