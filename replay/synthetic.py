"""Any number of plausible memories, for the benchmark.

Each sentence of the labelled stores is retold about many invented services, with other numbers. The result
has the lengths, the vocabulary and the crowds of lookalikes of a large real store. It has no labels.
"""

import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import gold_corpus
from librarian.domain.memory import MemoryType, Record

_START = datetime(2025, 1, 1, tzinfo=UTC)

_STORES = Path(gold_corpus.__file__).parent / "stores"
# One scope holds half the store, since pairs are only sought within a scope.
_SCOPES = ("project:monorepo",) * 5 + ("global", "global", "project:tools", "project:site", "client:acme")
_AREAS = ("billing", "search", "auth", "catalog", "ledger", "media", "routing", "export", "inbox", "quota")
_PARTS = ("api", "worker", "gateway", "indexer", "scheduler", "console", "sdk", "importer", "proxy", "cli")
_TELLINGS = (
    "In {service}: {sentence}",
    "{sentence} This applies to `{service}`.",
    "{sentence} Seen while working on {area}/{part}.",
    "From the {area} {part} review: {sentence}",
    "{sentence} See `{area}/{part}/README.md`.",
)
_NUMBER = re.compile(r"\d+")


def synthetic_records(seed: int = 0) -> Iterator[Record]:
    """An endless, repeatable stream of records, said twenty minutes apart."""
    rng = random.Random(seed)
    sources = [
        json.loads(line)
        for path in sorted(_STORES.glob("*.jsonl"))
        if not path.name.endswith(".gold.jsonl")
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    for number in count():
        source, area, part = rng.choice(sources), rng.choice(_AREAS), rng.choice(_PARTS)
        sentence = _NUMBER.sub(lambda old: str(rng.randint(1, 2 * int(old[0]) + 9)), source["text"])
        yield Record(
            text=rng.choice(_TELLINGS).format(
                sentence=sentence.removeprefix("- "), service=f"{area}-{part}", area=area, part=part
            ),
            scope=rng.choice(_SCOPES),
            type=MemoryType(source.get("type", MemoryType.FACT)),
            created_at=_START + timedelta(minutes=20 * number),
        )
