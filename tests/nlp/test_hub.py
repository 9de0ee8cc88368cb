"""Which copy of a model is used, and what happens when there is none and no network."""

import socket
import time

import pytest

from librarian.domain.errors import ModelUnavailable
from librarian.nlp import hub
from librarian.settings import ModelSettings

MODELS = ModelSettings()
PINNED, OTHER = hub.REVISIONS[MODELS.embedder], "0" * 40


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Puts files in an empty cache, whose `main` is not the pinned commit."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    model = tmp_path / f"models--{MODELS.embedder.replace('/', '--')}"
    (model / "refs").mkdir(parents=True)
    (model / "refs/main").write_text(OTHER)

    def put(commit, *files):
        (model / "snapshots" / commit).mkdir(parents=True)
        for file in files:
            (model / "snapshots" / commit / file).write_text(commit)

    return put


def test_every_default_model_is_pinned():
    assert hub.REVISIONS.keys() == {MODELS.embedder, MODELS.nli, MODELS.reranker}


def test_an_earlier_download_serves_until_the_pinned_one_is_there(cached):
    cached(OTHER, "a.json")
    assert hub.model_file(MODELS.embedder, "a.json").read_text() == OTHER
    before = hub.file_digests(MODELS.embedder)
    cached(PINNED, "a.json")
    assert hub.model_file(MODELS.embedder, "a.json").read_text() == PINNED
    assert before != hub.file_digests(MODELS.embedder) != {}


def test_half_a_copy_is_not_mixed_with_a_download_of_the_pinned_one(cached, monkeypatch):
    cached(OTHER, "a.json")
    asked = []
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda _, file, revision: asked.append((file, revision)) or file
    )
    hub.model_file(MODELS.embedder, "a.json", "b.onnx")
    assert asked == [("a.json", PINNED), ("b.onnx", PINNED)]


def test_without_a_copy_or_a_network_it_fails_at_once(cached, monkeypatch):
    def refuse(*_, **__):
        raise socket.gaierror("no network")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.send", refuse)
    started = time.monotonic()
    with pytest.raises(ModelUnavailable, match="cannot be loaded"), hub.loading(MODELS.embedder, "x"):
        hub.model_file(MODELS.embedder, "a.json")
    assert time.monotonic() - started < 10  # the hub's client alone sleeps 23 seconds between its tries
