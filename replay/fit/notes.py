"""Fits the judge of notes, and scores the fit: each store with a judge that was fitted without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.domain.errors import BadInput
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.pairs.scope_signals import NEIGHBOUR_SIGNALS, SCOPE_SIGNALS
from librarian.extras import require
from librarian.judge.compare.focus import focus
from librarian.judge.model import Judge, load_judge
from librarian.judge.odds import HOPELESS
from librarian.judge.second_look import UNREAD
from librarian.nlp.centred import CentredEmbedder
from librarian.nlp.nli import CachedNli
from librarian.settings import ModelSettings, Settings
from replay.evaluate.labelled import LabelledStore, TextPair
from replay.evaluate.labelled_runs import evaluate, figures, score_pairs
from replay.fit.examples import Examples, gather
from replay.fit.forest import fit_forest
from replay.fit.second_look import NliExamples, Target, fit_second_look
from replay.scratch import with_models

_FOLDS = 4
_FEWEST = 10  # examples of each answer, in every fold's training set
_SCREENED_OUT = 0.012  # the share of the related pairs that the screen may lose
_ALREADY_SURE = 4.5  # log-odds; beyond them a reading teaches nothing about doubtful pairs


@dataclass(frozen=True)
class Fit:
    judge: Judge
    left_out: list[tuple[frozenset[str], Judge]]  # the names of some stores, and a judge fitted without them


def fit(
    stores: Sequence[LabelledStore],
    loose: Sequence[TextPair],
    models: ModelSettings,
    cache: ModelCache,
    progress: Progress = no_progress,
) -> Fit:
    require("fit", "fitting a judge")
    names = sorted({store.name for store in stores})
    if len(names) < 2:
        raise BadInput("a fit needs at least two labelled stores, so that one can be left out to check it")
    examples = gather(stores, loose, CentredEmbedder(models.embedder, cache, progress))
    folds = [frozenset(names[start::_FOLDS]) for start in range(min(_FOLDS, len(names)))]
    held = [np.isin(examples.store, list(fold)) for fold in folds]
    trained = [*(~rows for rows in held), np.ones(len(examples.pairs), dtype=bool)]
    judges = []
    for done, rows in enumerate(trained):
        progress("fitting", done, len(trained))
        judges.append(_cheap_judge(examples, rows))
    if models.uses_nli:
        read = _read(examples, held, judges, CachedNli(models.nli, cache, progress))
        judges = [
            replace(judge, second_look=fit_second_look(models.nli, read, rows[read.rows]))
            for judge, rows in zip(judges, trained, strict=True)
        ]
    return Fit(replace(judges[-1], fitted_on=names), list(zip(folds, judges, strict=False)))


def _cheap_judge(examples: Examples, rows: NDArray[np.bool_]) -> Judge:
    signals, related, conflict = examples.pairs.signals, examples.related, examples.conflict
    weights = examples.weight * rows
    in_store = weights * examples.in_store
    kinds = {"updates": conflict, "duplicates": related & ~conflict, "unrelated pairs": ~related}
    for name, kind in kinds.items():
        if np.count_nonzero(in_store * kind) < _FEWEST:
            raise BadInput(
                f"with some stores left out, the others hold fewer than {_FEWEST} {name} to fit on"
            )

    screen = fit_forest(signals, sorted(NEIGHBOUR_SIGNALS), related, in_store, trees=30, depth=3)
    odds = screen.log_odds(signals)
    floor = float(np.quantile(odds[related & (in_store > 0)], _SCREENED_OUT))
    passed = (odds > floor) | ~examples.in_store
    by_itself = examples.weight_alone * rows
    own = [name for name in signals if name not in SCOPE_SIGNALS]
    return Judge(
        screen=replace(screen, bias=round(screen.bias - floor, 3)),
        alone=fit_forest(signals, own, related, by_itself * passed, trees=160, depth=4),
        among=fit_forest(signals, list(signals), related, in_store * passed, trees=160, depth=5),
        conflict=fit_forest(signals, own, conflict, by_itself * related, trees=80, depth=3, monotone=False),
        second_look=UNREAD,
        lines=load_judge()[0].lines,  # `replay.fit.lines` fits these, on files
    )


def _read(
    examples: Examples, held: Sequence[NDArray[np.bool_]], judges: Sequence[Judge], nli: CachedNli
) -> NliExamples:
    """Have the NLI model read what is doubtful to a judge that has not seen it, as new pairs will be."""
    pairs = examples.pairs
    among, alone, conflict = np.full((3, len(pairs)), -np.inf)
    fold = np.zeros(len(pairs), dtype=np.intp)
    for number, (mask, judge) in enumerate(zip(held, judges, strict=False)):
        if len(rows := np.flatnonzero(mask & examples.dated & (examples.weight > 0))):
            rows = rows[judge.worthy(pairs.take(rows).signals)]
            signals = pairs.take(rows).signals
            among[rows], alone[rows] = judge.related(signals), judge.alone.log_odds(signals)
            conflict[rows], fold[rows] = judge.conflict.log_odds(signals), number
    rows = np.flatnonzero((among >= HOPELESS + 1.5 * pairs.signals["document"]) & (among < _ALREADY_SURE))
    texts = [focus(*texts) for texts in pairs.take(rows).texts()]
    first = {pair: place for place, pair in reversed(list(enumerate(texts)))}
    weight = examples.weight[rows]
    return NliExamples(
        rows=rows,
        readings=nli.read(texts),
        fold=fold[rows],
        document=pairs.signals["document"][rows].astype(float),
        distinct=np.isin(np.arange(len(rows)), list(first.values())),
        related=Target(
            truth=examples.related[rows],
            cheap=(alone[rows], among[rows]),
            weight=(examples.weight_alone[rows], weight * examples.in_store[rows]),
        ),
        conflict=Target(truth=examples.conflict[rows], cheap=(conflict[rows],) * 2, weight=(weight,) * 2),
    )


def validate(
    fitted: Fit,
    folders: Mapping[str, Sequence[LabelledStore]],
    loose: Sequence[TextPair],
    settings: Settings,
    cache: ModelCache,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Each folder's figures with and without times and NLI, and those of the loose pairs from its stores."""
    report: dict[str, dict[str, Any]] = {folder: {} for folder in folders}
    for nli in ("off", settings.models.nli) if settings.models.uses_nli else ("off",):
        examiners = _left_out_examiners(fitted, with_models(settings, nli=nli), cache, progress)
        way = "without NLI" if nli == "off" else "with NLI"
        for folder, stores in folders.items():
            report[folder][way] = figures([evaluate(store, examiners[store.name]) for store in stores])
            undated = [evaluate(store.undated(), examiners[store.name]) for store in stores]
            report[folder][f"undated, {way}"] = figures(undated)
    pairs = [pair for pair in loose if pair.store in examiners]
    verdicts = [examiners[pair.store].classify([(pair.a, pair.b)])[0] for pair in pairs]
    return {"folders": report, "pairs": score_pairs(pairs, verdicts) if pairs else None}


def _left_out_examiners(
    fitted: Fit, settings: Settings, cache: ModelCache, progress: Progress
) -> dict[str, Examiner]:
    """For each store's name, an examiner whose judge was fitted without it, and read back from a file."""
    examiners: dict[str, Examiner] = {}
    for names, judge in fitted.left_out:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "judge.json"
            path.write_text(judge.dumps(), encoding="utf-8")
            examiner = Examiner(with_models(settings, judge=path), cache, progress=progress)
        examiners |= dict.fromkeys(names, examiner)
    return examiners
