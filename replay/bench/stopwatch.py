"""Times one dream. Run as a module, it dreams in a fresh process, as the nightly job does."""

import json
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from types import FrameType

from librarian.library import LibrarianError, Library
from replay.bench.children import children_seconds
from replay.scratch import defaults_with, whole_dream

_MODEL_RUNTIMES = ("onnxruntime", "tokenizers", "torch")
_TICK = 0.005  # CPU seconds between samples
EMBEDDING, PRODUCT, NLI = "embedding", "the neighbour product", "NLI"
LOADING, PICKING, JUDGING = "loading code and models", "picking neighbours", "judging"
FLOOR = (EMBEDDING, PRODUCT, NLI)  # the models' work alone
# The first of these that has a frame on the stack names the stage. A name may be a module's or a function's.
_STAGES = {
    LOADING: (
        "importlib._bootstrap",
        "_frozen_importlib",
        "librarian.nlp.embedder.load_embedder",
        "librarian.nlp.nli._CrossEncoder.__init__",
    ),
    EMBEDDING: ("librarian.nlp.embedder._OnnxEmbedder.embed",),
    PRODUCT: ("librarian.dream.pairs.nearest.product",),
    NLI: ("librarian.nlp.nli._CrossEncoder.read",),
    PICKING: ("librarian.dream.pairs.nearest.Space.nearest",),
    JUDGING: ("librarian.dream.pairs.examiner._Weigher.weigh", "librarian.dream.pairs.examiner._links"),
    "checking against the repositories": (
        "librarian.services.night.rules",
        "librarian.services.night.finished",
    ),
    "backing up": ("librarian.store.db.backups",),
    "reading and writing the store": ("librarian.store",),
    "indexing": ("librarian.dream.pairs.candidates", "librarian.nlp.vectors"),
    "planning, and the rest": ("",),
}


@dataclass(frozen=True, kw_only=True)
class Timing:
    seconds: float
    cpu_seconds: float  # git's included, which is in no stage
    stages: dict[str, float]  # CPU seconds
    peak_mb: float  # of the whole process
    loaded_a_model: bool  # likewise
    embedded: int
    candidates: int
    nli_pairs: int
    queued: int

    @property
    def floor(self) -> float:
        return sum(self.stages.get(stage, 0) for stage in FLOOR)


@contextmanager
def _sampling() -> Iterator[dict[str, float]]:
    """CPU seconds by stage. A timer looks at the stack, which costs far less than a profiler's hooks."""
    spent: defaultdict[str, float] = defaultdict(float)
    since = time.process_time()

    def charge(_signal: int, frame: FrameType | None) -> None:
        nonlocal since
        stage, now = _stage(frame), time.process_time()
        spent[stage] += now - since  # no call comes between these two lines, so no second tick can
        since = now

    handler = signal.signal(signal.SIGPROF, charge)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    try:
        yield spent
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def _stage(frame: FrameType | None) -> str:
    first = len(_STAGES) - 1
    while frame:
        first = min(first, _place(frame.f_globals.get("__name__", ""), frame.f_code.co_qualname))
        frame = frame.f_back
    return list(_STAGES)[first]


@cache
def _place(module: str, function: str) -> int:
    name = f"{module}.{function}"
    return next(place for place, names in enumerate(_STAGES.values()) if name.startswith(names))


def time_dream(library: Library) -> Timing:
    started, cpu_started = time.perf_counter(), time.process_time() + children_seconds()
    with _sampling() as stages:
        report = whole_dream(library)
    return Timing(
        seconds=time.perf_counter() - started,
        cpu_seconds=time.process_time() + children_seconds() - cpu_started,
        stages={stage: stages[stage] for stage in _STAGES if stage in stages},
        peak_mb=_peak_mb(),
        loaded_a_model=any(name in sys.modules for name in _MODEL_RUNTIMES),
        embedded=report.embedded,
        candidates=report.candidates,
        nli_pairs=report.nli_pairs,
        queued=len(report.proposed) + len(report.doubtful),
    )


def _peak_mb() -> float:
    """On Linux, `getrusage` starts from the parent's peak, so ask /proc."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2  # macOS counts bytes


if __name__ == "__main__":
    home, nli = sys.argv[1:]
    try:
        print(json.dumps(asdict(time_dream(Library(home, settings=defaults_with(nli=nli))))))
    except LibrarianError as error:
        sys.exit(error.message)
