"""The prompt hook's rule, on prompts that its thresholds were not fitted to. `-s` prints the figures."""

from collections import Counter
from pathlib import Path

import pytest

import gold_corpus
from librarian.recall import relevance


def stores(split):
    for block in Path(__file__).with_name("hook_prompts.txt").read_text().split("\n= ")[1:]:
        title, *lines = block.splitlines()
        memories, prompts = [], []
        for mark, text in ((line[0], line[2:]) for line in lines):
            if mark == "-":
                memories.append(text)
            else:
                prompts.append((text, memories[-1] if mark == "?" else None))
        if title.split()[0] == split:
            yield f"project:{title.split()[1]}", memories, prompts


@pytest.mark.parametrize(("mode", "least_found"), [("hybrid", 0.6), ("keyword", 0.4)])
def test_a_prompt_brings_what_bears_on_it_and_otherwise_nothing(library, say, mode, least_found):
    counts = Counter()
    for scope, memories, prompts in stores("held-out"):
        say(*memories, scope=scope)
        for prompt, wanted in prompts:
            hits = library.recall(prompt, scope=scope, mode=mode, limit=20, use=False).hits
            given = [hit.memory.text for hit in relevance.relevant(prompt, hits)]
            if wanted:
                counts.update(asked=1, found=wanted in given, others=len(set(given) - {wanted}))
            else:
                counts.update(idle=1, silent=not given)
    print(mode, dict(counts))
    assert counts["found"] >= least_found * counts["asked"]
    assert counts["silent"] >= 0.9 * counts["idle"]
    assert counts["others"] <= counts["found"] / 3


def test_a_large_store_mostly_stays_silent_too(library):
    library.import_files([Path(gold_corpus.__file__).parent / "stores" / "warehouse.jsonl"])
    idle = [prompt for _, _, prompts in stores("held-out") for prompt, wanted in prompts if not wanted]
    found = (relevance.relevant(p, library.recall(p, scope="*", limit=20, use=False).hits) for p in idle)
    silent = sum(not hits for hits in found)
    print("large", silent, "of", len(idle))
    assert silent >= 0.7 * len(idle)
