"""Labels from the real judge. None of these texts is in a store that it was fitted on."""

import numpy as np
import pytest

from librarian.domain.pairs import Label, Tier
from librarian.dream.pairs.examiner import Examiner
from librarian.judge.model import load_judge
from librarian.judge.odds import Weighed
from librarian.judge.verdicts import decide
from librarian.nlp.memory_cache import MemoryCache
from librarian.settings import ModelSettings, Settings

PLAIN = [
    ("The kiln is fired at 1200 degrees.", "The kiln is fired at 1260 degrees.", Label.UPDATE),
    ("Thumbnails are made with ImageMagick.", "We switched thumbnails to libvips.", Label.UPDATE),
    ("Always sign release tags.", "Never sign release tags.", Label.UPDATE),
    ("Locales: en, de, fr, pt", "Locales: en, de, fr", Label.UPDATE),
    ("Лимит запросов равен 100.", "Лимит запросов равен 500.", Label.UPDATE),
    ("Invite links last 48 hours.", "Invite links last two days.", Label.DUPLICATE),
    ("Tag each release.", "Tag each release with its version and date.", Label.DUPLICATE),
    ("On Linux the cache is in /var/cache.", "On macOS the cache is in ~/Library/Caches.", Label.CONDITIONAL),
    ("The backup failed on Monday.", "The backup finished on Tuesday.", Label.UNRELATED),
    ("The till pings the router.", "The router pings the modem.", Label.UNRELATED),
    ("The kiln has a new shelf.", "Invoices are numbered by year.", Label.UNRELATED),
    ("We use Mocha for the kiosk.", "We use Jasmine for the kiosk.", Label.UPDATE),
]
SUBTLE = [
    ("Glazes are mixed by hand.", "A machine mixes all of our glazes.", Label.UPDATE),
    ("The studio is closed on Sundays.", "The studio is open seven days a week.", Label.UPDATE),
    ("Wear a mask when sanding.", "Don't sand anything without a mask on.", Label.DUPLICATE),
    ("The shop sells mugs.", "The shop sells vases.", Label.UNRELATED),
]


def classify(pairs, **models):
    examiner = Examiner(Settings.model_construct(models=ModelSettings(**models)), MemoryCache())
    return examiner.classify([pair[:2] for pair in pairs])


def queued(verdicts):
    return [v.label if v.tier is Tier.LIKELY else Label.UNRELATED for v in verdicts]


def test_plain_pairs_need_no_nli():
    assert queued(classify(PLAIN, nli="off")) == [label for *_, label in PLAIN]


@pytest.mark.slow
def test_the_nli_model_settles_subtle_pairs_and_spoils_no_plain_one():
    assert queued(classify(PLAIN + SUBTLE)) == [label for *_, label in PLAIN + SUBTLE]


def test_a_note_is_not_a_negation():
    pair = "The kiln is fired on Mondays.", "Note: the kiln is fired on Mondays."
    assert queued(classify([pair], nli="off")) == [Label.DUPLICATE]


def test_a_short_paraphrase_is_queued_on_less_than_a_repeated_line_of_a_document():
    judge, _ = load_judge()
    examiner = Examiner(Settings.model_construct(models=ModelSettings(nli="off")), MemoryCache())
    line = "**Tags:** give each release of the `kiln` controller a signed tag before it is published"
    pairs = examiner.measure([("Tag each release.", "Tag each release, always."), (line, f"{line}, always")])
    odds = np.full(2, 0.4)  # a probability of 0.6
    links = decide(judge, Weighed(pairs, odds, np.full(2, -5.0), np.zeros(2)))
    assert [(k.verdict.label, k.verdict.tier) for k in links] == [
        (Label.DUPLICATE, Tier.LIKELY),
        (Label.DUPLICATE, Tier.MAYBE),
    ]


def test_the_evidence_leads_with_what_changed_and_never_repeats():
    verdicts = classify(PLAIN, nli="off")
    assert verdicts[0].evidence[0].detail == verdicts[0].substitution == "1200 → 1260"
    assert "48 hours is the same as two days" in [reason.detail for reason in verdicts[5].evidence]
    for verdict in verdicts:
        details = [reason.detail for reason in verdict.evidence]
        assert 1 <= len(set(details)) == len(details) <= 4


@pytest.mark.parametrize("pairs", [[], [("Use tabs.", "use tabs")]])
def test_copies_are_duplicates_without_a_model(pairs):
    verdicts = classify(pairs, embedder="/no/such/model")
    assert [(v.label, v.score) for v in verdicts] == [(Label.DUPLICATE, 1.0)] * len(pairs)
