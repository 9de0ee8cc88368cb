"""`python -m replay.recall_benchmark [SIZE]`: a warm recall against the bare matrix product."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from statistics import median

import numpy as np

from librarian.domain.times import system_clock
from librarian.library import Library, Settings
from librarian.nlp.embedder import Vectors, load_embedder
from librarian.store.db.model_cache import StoredCache
from librarian.store.db.open import database_for
from librarian.text.strings import digest
from replay.bench.synthetic import synthetic_records
from replay.scratch import scratch_library

# The rest get these vectors with noise: a product's time does not depend on its values.
_REALLY_EMBEDDED = 2_000
_QUERIES = 100
_QUERY_WORDS = 8
_TARGET = 3


def fill(library: Library, size: int) -> Vectors:
    """Put that many memories in one scope, with vectors."""
    records = [replace(record, scope="global") for record in islice(synthetic_records(), size)]
    library.import_records(records, source="benchmark")
    model = library.settings.models.embedder
    embedder = load_embedder(model)
    real = np.array([embedder.embed(record.text) for record in records[:_REALLY_EMBEDDED]])
    matrix = np.resize(real, (size, real.shape[1]))
    matrix += np.random.default_rng(0).standard_normal(matrix.shape, dtype=np.float32) / 50
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    with closing(database_for(library.home, library.now)) as database:
        vectors = {digest(record.text): row.tobytes() for record, row in zip(records, matrix, strict=True)}
        StoredCache(database).save_vectors(model, vectors)
    return np.asfortranarray(matrix)  # by columns, as recall keeps its own


def _milliseconds(ways: Sequence[Callable[[str], object]], queries: Sequence[str]) -> list[float]:
    """The median of each way. They take turns, so that a busy moment slows them alike."""
    times: list[list[float]] = [[] for _ in ways]
    for query in queries:
        for way, taken in zip(ways, times, strict=True):
            started = time.perf_counter()
            way(query)
            taken.append(1000 * (time.perf_counter() - started))
    return [median(taken) for taken in times]


def main(size: int) -> int:
    queries = [" ".join(r.text.split()[:_QUERY_WORDS]) for r in islice(synthetic_records(seed=1), _QUERIES)]
    with scratch_library(Settings.defaults(), system_clock) as library:
        matrix = fill(library, size)
        vector = matrix[0].copy()
        library.recall("warm up")
        ways = (lambda _: matrix @ vector, library.recall, lambda query: library.recall(query, use=False))
        bare, whole, unused = _milliseconds(ways, queries)
    print(f"{size:,} memories: the product {bare:.1f} ms")
    print(f"a recall {whole:.1f} ms, {whole / bare:.2f} times that (target: under {_TARGET})")
    print(f"without recording its use {unused:.1f} ms, {unused / bare:.2f} times")
    return int(whole / bare >= _TARGET)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=100_000)
    sys.exit(main(parser.parse_args().memories))
