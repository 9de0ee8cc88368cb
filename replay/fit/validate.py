"""Scores a fit honestly: each store by the real pass, with a judge that has never seen that store."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.dream.pairs.examiner import Examiner
from librarian.settings import Settings
from replay.evaluate.labelled import LabelledStore, TextPair
from replay.evaluate.labelled_runs import evaluate, figures, score_pairs
from replay.fit.notes import Fit
from replay.scratch import with_models


def validate(
    fit: Fit,
    folders: Mapping[str, Sequence[LabelledStore]],
    loose: Sequence[TextPair],
    settings: Settings,
    cache: ModelCache,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Each folder's figures with and without times and NLI, and those of the loose pairs from its stores."""
    report: dict[str, dict[str, Any]] = {folder: {} for folder in folders}
    for nli in ("off", settings.models.nli) if settings.models.uses_nli else ("off",):
        examiners = _left_out_examiners(fit, with_models(settings, nli=nli), cache, progress)
        way = "without NLI" if nli == "off" else "with NLI"
        for folder, stores in folders.items():
            report[folder][way] = figures([evaluate(store, examiners[store.name]) for store in stores])
            undated = [evaluate(store.undated(), examiners[store.name]) for store in stores]
            report[folder][f"undated, {way}"] = figures(undated)
    pairs = [pair for pair in loose if pair.store in examiners]
    verdicts = [examiners[pair.store].classify([(pair.a, pair.b)])[0] for pair in pairs]
    return {"folders": report, "pairs": score_pairs(pairs, verdicts) if pairs else None}


def _left_out_examiners(
    fit: Fit, settings: Settings, cache: ModelCache, progress: Progress
) -> dict[str, Examiner]:
    """For each store's name, an examiner whose judge was fitted without it, and read back from a file."""
    examiners: dict[str, Examiner] = {}
    for names, judge in fit.left_out:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "judge.json"
            path.write_text(judge.dumps(), encoding="utf-8")
            examiner = Examiner(with_models(settings, judge=path), cache, progress=progress)
        examiners |= dict.fromkeys(names, examiner)
    return examiners
