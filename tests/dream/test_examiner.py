import os
import random
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import gold_corpus
from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Tier
from librarian.dream.pairs.examiner import Examiner
from librarian.library import Library
from librarian.nlp.memory_cache import MemoryCache
from librarian.settings import ModelSettings, Settings
from replay.evaluate.labelled import read_stores

STORES = Path(gold_corpus.__file__).parent / "stores"
CACHE = MemoryCache()
PORTS = "The proxy listens on port 3128.", "The proxy listens on port 8888."


def examiner(cache=CACHE, **models):
    return Examiner(Settings.model_construct(models=ModelSettings(**{"nli": "off"} | models)), cache)


def said(*texts, dated=True, headings=(None, None)):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    return [
        Memory(
            id=f"m{n}", text=text, created_at=start + timedelta(n) if dated else None, heading=headings[n % 2]
        )
        for n, text in enumerate(texts)
    ]


def examine(memories, **models):
    return examiner(**models).examine(memories, {memory.id for memory in memories})


def likely(examination):
    return [(k.loser, k.winner, k.verdict.label) for k in examination.links if k.verdict.tier is Tier.LIKELY]


@pytest.fixture(scope="module")
def store():
    return next(store for store in read_stores([STORES]) if store.name == "campus").memories


def test_order_ids_and_cache_change_nothing(store):
    renamed = [replace(memory, id=memory.id[::-1]) for memory in store]
    random.Random(0).shuffle(renamed)
    other = examiner(MemoryCache()).examine(renamed, {memory.id for memory in renamed})
    links = examine(store).links
    assert len(links) > 20
    assert tuple(replace(k, loser=k.loser[::-1], winner=k.winner[::-1]) for k in other.links) == links


@pytest.mark.slow
def test_the_hash_seed_changes_nothing():
    script = "from tests.dream.test_examiner import *; print(examine(read_stores([STORES])[1].memories))"
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=STORES.parents[1],
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1


def test_a_night_judges_only_what_is_new_and_as_a_full_pass_would(store):
    everything = examine(store)
    fresh = {link.winner for link in everything.links[:3]}
    night = examiner().examine(store, fresh)
    assert night.links == tuple(k for k in everything.links if fresh & {k.loser, k.winner})
    assert night.candidates < everything.candidates / 5


def test_nothing_new_needs_no_model(store):
    night = examiner(MemoryCache(), embedder="/no/such/model", nli="/nor/this").examine(store, ())
    assert (night.links, night.skipped) == ((), ())


def test_a_missing_embedder_is_reported():
    night = examine(said(*PORTS), embedder="/no/such/model")
    assert not night.links
    assert "/no/such/model" in night.skipped[0]


def test_without_its_nli_model_the_cheap_links_still_come(store):
    night = examine(store, nli="/no/such/model")
    assert night.links == examine(store).links
    assert 'models.nli = "off"' in night.skipped[0]


@pytest.mark.slow
def test_the_nli_budget_holds(store):
    assert examine(store, nli=ModelSettings().nli, nli_budget=3).nli_pairs == 3


@pytest.mark.slow
def test_the_nli_budget_is_for_the_whole_night(store, home, tmp_path, with_nli):
    library = Library(home, settings=Settings(models={"nli_budget": 3}))
    for n, scope in enumerate(["global", "project:a", "project:b"]):
        (tmp_path / f"{n}.md").write_text("".join(f"- {memory.text}\n" for memory in store[n:120:3]))
        library.sources.track([tmp_path / f"{n}.md"], scope=scope)
    assert library.dream().nli_pairs == 3


def test_time_gives_the_direction_and_without_it_wording_does():
    assert likely(examine(said(*PORTS))) == [("m0", "m1", Label.UPDATE)]
    assert likely(examine(said(*PORTS, dated=False))) == [("m0", "m1", Label.CONTESTED)]
    moved = said(
        "We moved the proxy from Squid to Envoy.", "The proxy is Squid, on its own host.", dated=False
    )
    assert likely(examine(moved)) == [("m1", "m0", Label.UPDATE)]


def test_scopes_never_meet():
    old, new = said(*PORTS)
    assert not examine([old, replace(new, scope="project:other")]).links


def test_a_heading_is_a_qualifier():
    texts = "Run the linter before a commit.", "Always run the linter before you commit."
    assert likely(examine(said(*texts, dated=False, headings=("Backend", "Backend"))))
    assert not examine(said(*texts, dated=False, headings=("Rules > Backend", "Rules > Frontend"))).links
    assert not examine(said(texts[0], texts[0], headings=("Setup", "Checks"))).links


def test_another_heading_excuses_a_changed_value_only_if_it_explains_it():
    texts = [f"**Exports** are written to `var/{name}/` by the nightly job." for name in ("orders", "sales")]

    def score(*headings):
        links = examine(said(*texts, dated=False, headings=headings)).links
        return max((link.verdict.score for link in links), default=0)

    assert score("Layout", "Notes") >= score("Layout", "Layout") > score("Orders", "Sales")


def test_the_largest_texts_are_judged_by_where_they_differ():
    steps = " ".join(f"Open valve {number} and note its pressure." for number in range(1_600))
    assert len(steps) > 60_000
    (link,) = examine(said(f"{steps} The limit is 4 bar.", f"{steps} The limit is 6 bar.")).links
    assert (link.verdict.label, link.verdict.substitution) == (Label.UPDATE, "limit 4 → 6")


@pytest.mark.long
def test_a_crowd_of_numbered_lines_is_neither_compared_in_full_nor_queued():
    night = examine(
        said(*(f"The build for account {number} took {number % 50} minutes." for number in range(300)))
    )
    assert night.candidates < 300 * 8
    assert likely(night) == []


def test_another_model_changes_the_fingerprint():
    prints = [
        examiner(**models).fingerprint for models in ({}, {"embedder": "x"}, {"nli": "x"}, {"nli": "OFF"})
    ]
    assert len(set(prints)) == 3
