"""Turns a text into a unit vector. One text a call, so that a vector never depends on its batch."""

import threading
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from librarian.nlp.hub import loading, local_folder, model_file, onnx_session, sentence_transformers_model

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_ONNX_FILE = "onnx/model_quantized.onnx"
_MAX_TOKENS = 256  # what MiniLM was trained on
_MAX_CHARS = 8_000  # more than any model here reads, so a 64 KB text is not tokenised for nothing
_LOADING = threading.Lock()


class Embedder(Protocol):
    def embed(self, text: str) -> Vectors: ...


def load_embedder(name: str) -> Embedder:
    """Load a model by its name on the hub or by its folder. Raises `ModelUnavailable`."""
    with _LOADING:
        return _loaded(name)


@lru_cache(1)  # a dream, its guard and its discoveries would each load it again
def _loaded(name: str) -> Embedder:
    with loading(name, "models.embedder"):
        folder = local_folder(name)
        if name == DEFAULT_EMBEDDER or (folder and (folder / _ONNX_FILE).is_file()):
            return _OnnxEmbedder(name)
        return _TorchEmbedder(name)


class _OnnxEmbedder:
    def __init__(self, name: str) -> None:
        from tokenizers import Tokenizer

        vocabulary = model_file(name, "tokenizer.json", _ONNX_FILE)
        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = onnx_session(vocabulary.parent / _ONNX_FILE)
        self._inputs = [node.name for node in self._session.get_inputs()]

    def embed(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[:_MAX_CHARS]).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return _unit(states[0].mean(axis=0))


class _TorchEmbedder:
    def __init__(self, name: str) -> None:
        self._model = sentence_transformers_model("SentenceTransformer", name)
        self._lock = threading.Lock()  # its tokenizer is set up anew for each call

    def embed(self, text: str) -> Vectors:
        with self._lock:
            return _unit(self._model.encode(text[:_MAX_CHARS], show_progress_bar=False))


def _unit(vector: Vectors) -> Vectors:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-12), dtype=np.float32)
