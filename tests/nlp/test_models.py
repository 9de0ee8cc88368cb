import numpy as np
import pytest

from librarian.domain.errors import ModelUnavailable
from librarian.nlp.centred import CentredEmbedder
from librarian.nlp.memory_cache import MemoryCache
from librarian.nlp.nli import CachedNli
from librarian.nlp.vectors import CachedEmbedder
from librarian.settings import ModelSettings

MODELS = ModelSettings()
TEXTS = [
    "The door is locked.",
    "The door is open.",
    "Someone has locked the door.",
    "Soup is served at noon.",
]


def cut_the_network(monkeypatch):
    tried = []

    def refuse(*address, **_):
        tried.append(address)
        raise OSError("no network")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.send", refuse)
    return tried


def test_a_vector_does_not_depend_on_its_company():
    together = CachedEmbedder(MODELS.embedder, MemoryCache()).vectors(TEXTS)
    alone = CachedEmbedder(MODELS.embedder, MemoryCache()).vectors(TEXTS[2:3])
    assert together[2].tobytes() == alone[0].tobytes()
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert together[0] @ together[2] > 0.7 > 0.3 > together[0] @ together[3]


def test_what_is_cached_needs_no_model(monkeypatch):
    cache = MemoryCache()
    first = CachedEmbedder(MODELS.embedder, cache).vectors(TEXTS)
    monkeypatch.setattr("librarian.nlp.vectors.load_embedder", lambda name: pytest.fail("a model was loaded"))
    assert np.array_equal(CachedEmbedder(MODELS.embedder, cache).vectors(TEXTS), first)


def test_a_downloaded_model_is_loaded_without_the_network(monkeypatch):
    CachedEmbedder(MODELS.embedder, MemoryCache()).vectors(TEXTS[:1])
    tried = cut_the_network(monkeypatch)
    assert CachedEmbedder(MODELS.embedder, MemoryCache()).vectors(TEXTS[:1]).shape == (1, 384)
    assert not tried


def test_a_missing_model_is_named_with_its_setting(tmp_path):
    with pytest.raises(ModelUnavailable, match="no such folder") as missing:
        CachedNli(str(tmp_path / "gone"), MemoryCache()).read([("a", "b")])
    assert "models.nli" in missing.value.hint


@pytest.mark.slow
def test_a_reading_does_not_depend_on_its_company_nor_on_the_network(monkeypatch):
    nli, pairs = CachedNli(MODELS.nli, MemoryCache()), [(TEXTS[0], TEXTS[1]), (TEXTS[2], TEXTS[0])]
    denied, entailed = nli.read(pairs)
    assert denied.contradiction > 2 < entailed.entailment
    tried = cut_the_network(monkeypatch)
    (alone,) = CachedNli(MODELS.nli, MemoryCache()).read(pairs[1:])
    assert (alone[:2], alone.state.tobytes()) == (entailed[:2], entailed.state.tobytes())
    assert not tried


@pytest.mark.slow
def test_an_embedder_whose_cosines_are_all_high_is_brought_to_scale():
    cache = MemoryCache()
    raw = CachedEmbedder("intfloat/e5-small-v2", cache).vectors(TEXTS)
    centred = CentredEmbedder("intfloat/e5-small-v2", cache).vectors(TEXTS)
    assert raw[0] @ raw[3] > 0.7
    assert centred[0] @ centred[2] > 0.5 > 0.3 > centred[0] @ centred[3]
