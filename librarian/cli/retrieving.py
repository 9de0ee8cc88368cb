"""`eval retrieval`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, progress_bar, say
from librarian.cli.scores import say_table
from librarian.domain.errors import BadInput
from librarian.domain.limits import MAX_RECALL
from librarian.domain.text import counted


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
    from replay.retrieval import evaluate, read_questions
    from replay.scratch import scratch_library

    own = open_library()
    with (
        scratch_library(own.settings, own.now) if memories else nullcontext(own) as library,
        progress_bar() as progress,
    ):
        for skip in library.import_files([memories]).skipped if memories else ():
            raise BadInput(f"{skip.where}: {skip.why}")
        questions = read_questions(file, library)
        figures = evaluate(library, questions, k, rerank=rerank, progress=progress)
    if as_json:
        print_json({"questions": len(questions), "k": k, "modes": figures})
    else:
        say_table(
            "search",
            figures,
            {"precision": f"P@{k}", "recall": f"R@{k}", "mrr": "MRR", "ndcg": f"NDCG@{k}"},
            digits=3,
        )
        say((f"The means of {counted(len(questions), 'question')}.", "dim"))
