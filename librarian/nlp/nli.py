"""Has a cross-encoder read two texts together: whether one follows from the other, or contradicts it."""

import base64
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.nlp.hub import loading, sentence_transformers_model
from librarian.nlp.workers import ALONE, Crew
from librarian.text.strings import digest

_SAVE_EVERY = 32  # a few seconds' work
_MAX_TOKENS = 128  # of a pair; time grows with this, and the start of a text says what it is about
_MAX_CHARS = 2_000
_MOST_THREADS = 8
_STAGE = "reading doubtful pairs"


class NliAnswer(NamedTuple):
    """The log-odds of two answers against "neutral", and the state that the model was in before it chose.

    The state knows what the answers leave out, such as whether both texts are about the same thing.
    """

    entailment: float
    contradiction: float
    state: NDArray[np.float16]


class _CrossEncoder:
    def __init__(self, name: str) -> None:
        encoder = sentence_transformers_model("CrossEncoder", name)
        self._tokenizer, self._model = encoder.tokenizer, encoder.model.eval()
        places = {label.lower(): int(place) for place, label in self._model.config.id2label.items()}
        wanted = ("entailment", "contradiction", "neutral")
        if not places.keys() >= set(wanted):
            raise ValueError("its labels are not entailment, contradiction and neutral")
        self._places = [places[label] for label in wanted]
        self._deberta = self._model.config.model_type == "deberta-v2"
        # Half of DeBERTa is its table of words, which can stay as it was stored: that saves 0.5 GB.
        words: Any = self._model.get_input_embeddings() if self._deberta else None
        for part, module in self._model.named_modules():
            if module is words:
                module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            elif not self._deberta or words not in module.modules():
                module.float()
            if self._deberta and part.endswith(("query_proj", "key_proj")):
                module.forward = _remembering_positions(module.forward)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[NliAnswer]:
        """One pair a call, on one thread: a batch, or a sum split among threads, moves the last digits."""
        import torch

        options = {"truncation": True, "max_length": _MAX_TOKENS, "return_tensors": "pt"}
        tokens = [self._tokenizer(a[:_MAX_CHARS], b[:_MAX_CHARS], **options) for a, b in pairs]
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            # Other architectures collect their states through hooks, which threads would share.
            with ThreadPoolExecutor(min(threads, _MOST_THREADS) if self._deberta else 1) as pool:
                return list(pool.map(self._read, tokens))
        finally:
            torch.set_num_threads(threads)

    def _read(self, tokens: Any) -> NliAnswer:
        import torch

        with torch.inference_mode():
            output = self._model(**tokens, output_hidden_states=True)
        entailment, contradiction, neutral = output.logits[0, self._places].tolist()
        layers = getattr(output, "hidden_states", None) or output.encoder_hidden_states
        upper = torch.cat(layers[2 * len(layers) // 3 :])
        state = upper.mean(dim=(0, 1)).numpy().astype(np.float16)
        return NliAnswer(round(entailment - neutral, 2), round(contradiction - neutral, 2), state)


def _remembering_positions(project: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """DeBERTa projects its fixed table of 512 positions anew for each pair, which is half of its work."""
    table: list[Any] = []

    def forward(rows: Any) -> Any:
        if rows.shape[-2] <= _MAX_TOKENS:
            return project(rows)
        if not table:
            table.append(project(rows))
        return table[0]

    return forward


class NliModel:
    """Loads, by its name on the hub or by its folder, when it is first asked. Raises `ModelUnavailable`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._encoder: _CrossEncoder | None = None
        self._lock = threading.Lock()  # a reading sets the number of torch's threads for the whole process

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker, it becomes the one that lives there."""
        return _resident, (self._name,)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[NliAnswer]:
        with self._lock, loading(self._name, "models.nli"):
            self._encoder = self._encoder or _CrossEncoder(self._name)
            return self._encoder.read(pairs)


@lru_cache(1)
def _resident(name: str) -> NliModel:
    return NliModel(name)


class CachedNli:
    """Loads its model at the first pair that the cache lacks."""

    def __init__(self, name: str, cache: ModelCache, progress: Progress = no_progress) -> None:
        self.name = name
        self._cache = cache
        self._progress = progress
        self._model = NliModel(name)

    def read(self, pairs: Sequence[tuple[str, str]], crew: Crew = ALONE) -> list[NliAnswer]:
        """One reading for each premise and hypothesis. Raises `ModelUnavailable`."""
        keys = [(digest(first), digest(second)) for first, second in pairs]
        found = self._cache.answers(self.name, keys) if keys else {}
        missing = list({key: pair for key, pair in zip(keys, pairs, strict=True) if key not in found}.items())
        batches = [dict(missing[at : at + _SAVE_EVERY]) for at in range(0, len(missing), _SAVE_EVERY)]
        if missing:
            self._progress(_STAGE, done := 0, len(missing))
            results = crew.map(NliModel.read, ([*batch.values()] for batch in batches), self._model)
            for batch, readings in zip(batches, results, strict=True):
                made = dict(zip(batch, map(_to_json, readings), strict=True))
                self._cache.save_answers(self.name, made)
                found |= made
                self._progress(_STAGE, done := done + len(made), len(missing))
        return [_from_json(found[key]) for key in keys]


def _to_json(reading: NliAnswer) -> list[Any]:
    return [reading.entailment, reading.contradiction, base64.b64encode(reading.state.tobytes()).decode()]


def _from_json(kept: list[Any]) -> NliAnswer:
    return NliAnswer(kept[0], kept[1], np.frombuffer(base64.b64decode(kept[2]), dtype=np.float16))
