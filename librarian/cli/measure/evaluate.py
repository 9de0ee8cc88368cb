"""Commands that try the judge, measure it and refit it."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.measure.scores import say_errors, say_fit, say_labels, say_reasoner, say_stores, say_table
from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, progress_bar, room, say, warn
from librarian.domain.errors import BadInput
from librarian.domain.pairs import Tier, Verdict
from librarian.limits import MAX_RECALL
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:
    from librarian.library import Library
    from replay.evaluate.labelled import TextPair

Folders = Annotated[
    list[Path], typer.Argument(metavar="DIR", help="Folders of NAME.jsonl and NAME.gold.jsonl.")
]
Errors = Annotated[bool, typer.Option("--errors", help="Also list what the judge got wrong.")]
eval_ = typer.Typer(
    no_args_is_help=True, help="Measure the judge or recall on labelled data, or refit the judge."
)


def classify(
    file: Annotated[Path, typer.Argument(metavar="PAIRS.jsonl", help="Lines of `a` and `b`, the later.")],
    as_json: Json = False,
) -> None:
    """Label pairs of texts with the dream's own judge, and the reasoner if it is on. Nothing is stored."""
    from replay.evaluate.labelled_runs import queued_label

    pairs, verdicts = _judged(open_library(), file, labelled=False)
    if as_json:
        print_json(
            {
                "label": queued_label(verdict),
                "score": verdict.score,
                "evidence": verdict.evidence,
                "maybe": verdict.label if verdict.tier is Tier.MAYBE else None,
                "substitution": verdict.substitution,
            }
            for verdict in verdicts
        )
        return
    for pair, verdict in zip(pairs, verdicts, strict=True):
        _say_pair(pair, verdict)


@eval_.command("stores")
def eval_stores(
    folders: Folders,
    errors: Errors = False,
    undated: Annotated[bool, typer.Option("--undated", help="Forget when each memory was said.")] = False,
    as_json: Json = False,
) -> None:
    """Dream once on each labelled store, and score the queue. Your own store is not touched."""
    from librarian.dream.pairs.examiner import Examiner
    from librarian.nlp.memory_cache import MemoryCache
    from librarian.services.tuning.in_use import tuning_in_use
    from replay.evaluate.labelled import read_stores
    from replay.evaluate.labelled_runs import evaluate, summary

    stores, library = read_stores(folders), open_library()
    in_use = tuning_in_use(library.home)
    for warning in in_use.warnings:
        warn(warning)
    with progress_bar() as progress:
        examiner = Examiner(library.settings, MemoryCache(), tuned=in_use.path, progress=progress)
        results = [evaluate(store.undated() if undated else store, examiner) for store in stores]
    report = summary(results, errors=errors)
    if as_json:
        print_json(report)
        return
    if errors:
        say_errors(report)
    say_stores(report)


@eval_.command("pairs")
def eval_pairs(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Lines of `a`, `b` and `label`.")],
    errors: Errors = False,
    reasoner: Annotated[
        bool, typer.Option("--reasoner", help="Also measure your reasoner: alone, and beside the judge.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Give the judge's precision and recall for each label."""
    from librarian.library import Library
    from replay.evaluate.labelled_runs import mistaken, score_pairs

    settings = open_library().settings
    off = settings.reasoner.model_copy(update={"enabled": False})
    pairs, verdicts = _judged(
        Library(settings=settings.model_copy(update={"reasoner": off})), file, labelled=True
    )
    report = score_pairs(pairs, verdicts)
    if reasoner:
        from replay.evaluate.reasoner import measure_reasoner

        with progress_bar() as progress:
            report["reasoner"], verdicts = measure_reasoner(settings.reasoner, pairs, verdicts, progress)
        for warning in report["reasoner"]["warnings"]:
            warn(warning)
    wrong = mistaken(pairs, verdicts) if errors else []
    if as_json:
        listed = [{"a": p.a, "b": p.b, "label": p.label, "verdict": verdict} for p, verdict in wrong]
        print_json(report | ({"errors": listed} if errors else {}))
        return
    for pair, verdict in wrong:
        _say_pair(pair, verdict)
    if reasoner:
        say_reasoner(report)
    else:
        say_labels(report)


@eval_.command("retrieval")
def eval_retrieval(
    file: Annotated[
        Path, typer.Argument(metavar="QUESTIONS.jsonl", help="Lines of `query`, `relevant`, `scope`.")
    ],
    memories: Annotated[
        Path | None, typer.Option(help="Search this file's memories, in place of your store.")
    ] = None,
    k: Annotated[int, typer.Option("--k", "-k", min=1, max=MAX_RECALL, help="How many results count.")] = 10,
    rerank: Annotated[bool, typer.Option("--rerank", help="Also measure reranking, which is slow.")] = False,
    as_json: Json = False,
) -> None:
    """Give P@K, R@K, MRR and NDCG for your own questions. Nothing counts as used."""
    from replay.evaluate.retrieval import evaluate, read_questions
    from replay.scratch import scratch_library

    own = open_library()
    with (
        scratch_library(own.settings, own.now) if memories else nullcontext(own) as library,
        progress_bar() as progress,
    ):
        if memories and (skipped := library.import_files([memories]).skipped):
            raise BadInput(f"{skipped[0].where}: {skipped[0].why}")
        questions = read_questions(file, library)
        figures = evaluate(library, questions, k, rerank=rerank, progress=progress)
    if as_json:
        print_json({"questions": len(questions), "k": k, "modes": figures})
    else:
        columns = {"precision": f"P@{k}", "recall": f"R@{k}", "mrr": "MRR", "ndcg": f"NDCG@{k}"}
        say_table("search", figures, columns, digits=3)
        say((f"The means of {counted(len(questions), 'question')}.", "dim"))


@eval_.command("fit")
def eval_fit(
    folders: Folders,
    out: Annotated[Path, typer.Option("--out", help="Write the judge here; then set `models.judge` to it.")],
    pairs: Annotated[
        list[Path] | None, typer.Option("--pairs", help="Also fit on this file of labelled pairs.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Fit a judge on labelled stores, and score each store with a judge that was fitted without it."""
    from librarian.nlp.memory_cache import MemoryCache
    from replay.evaluate.labelled import read_pairs, read_stores
    from replay.fit.notes import fit, validate

    if out.is_dir() or not out.parent.is_dir():
        raise BadInput(f"{out} cannot be written: name a file in a folder that exists")
    stores = {str(folder): read_stores([folder]) for folder in folders}
    loose = [pair for file in pairs or () for pair in read_pairs(file, labelled=True)]
    settings, cache = open_library().settings, MemoryCache()
    with progress_bar() as progress:
        fitted = fit(
            [store for some in stores.values() for store in some], loose, settings.models, cache, progress
        )
        try:
            out.write_text(fitted.judge.dumps(), encoding="utf-8")
        except OSError as error:
            raise BadInput(f"{out} cannot be written: {error.strerror}") from None
        report = validate(fitted, stores, loose, settings, cache, progress)
    if as_json:
        print_json(report)
    else:
        say_fit(report)
        say(f"\nWrote {out}. To use it, set models.judge to that path.")


def _judged(library: "Library", file: Path, *, labelled: bool) -> "tuple[list[TextPair], list[Verdict]]":
    from replay.evaluate.labelled import read_pairs

    pairs = read_pairs(file, labelled=labelled)
    with progress_bar() as progress:
        return pairs, library.classify([(pair.a, pair.b) for pair in pairs], progress=progress, warn=warn)


def _say_pair(pair: "TextPair", verdict: Verdict) -> None:
    said = f"maybe {verdict.label}" if verdict.tier is Tier.MAYBE else verdict.label
    say(
        (said, "bold"),
        (f"  {verdict.score:.0%}" + (f" · labelled {pair.label}" if pair.label else ""), "dim"),
    )
    say(("  a  ", "dim"), one_line(pair.a, room(5)))
    say(("  b  ", "dim"), one_line(pair.b, room(5)))
    say(("     " + "; ".join(reason.detail for reason in verdict.evidence), "dim"))
    say()
