"""Any number of plausible memories, for the benchmark.

Most come from the grammar in `synthetic.toml`: facts, lessons, procedures and tasks about invented services.
Some are sentences of the labelled stores, told about those services. `SHARES` says how many repeat, reword,
update or only resemble an earlier one.
"""

import json
import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import gold_corpus
from librarian.domain.memory import MemoryType, Record

SHARES = {"fact": 25, "note": 43, "retold": 10, "copy": 3, "paraphrase": 4, "update": 5, "lookalike": 10}
PROJECTS = ("monorepo", "tools", "site")  # those of `_SCOPES`, the largest first

_START = datetime(2022, 1, 1, tzinfo=UTC)
_GRAMMAR = Path(__file__).with_name("synthetic.toml")
_STORES = Path(gold_corpus.__file__).parent / "stores"
# One scope holds half the store, since pairs are only sought within a scope.
_SCOPES = ("project:monorepo",) * 5 + ("global", "global", "project:tools", "project:site", "client:acme")
_SLOT = re.compile(r"\{(=?)([\w-]+)\}")


@dataclass(frozen=True)
class _Fact:
    scope: str
    row: list[str]  # of the grammar's `facts`
    slots: Mapping[str, str]
    wording: int


class _Author:
    """A method for each kind in `SHARES`."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        grammar = tomllib.loads(_GRAMMAR.read_text(encoding="utf-8"))
        self._rows: list[list[str]] = grammar["facts"]
        self._notes = [(MemoryType(type), form) for type, forms in grammar["notes"].items() for form in forms]
        self._words = {name: words.replace("\n", "").split("|") for name, words in grammar["words"].items()}
        self._sentences = [
            json.loads(line)
            for path in sorted(_STORES.glob("*.jsonl"))
            if not path.name.endswith(".gold.jsonl")
            for line in path.read_text(encoding="utf-8").splitlines()
        ]
        self._facts: list[_Fact] = []
        self._said: list[Record] = []

    def next(self) -> Record:
        (kind,) = self._rng.choices(list(SHARES), list(SHARES.values())) if self._facts else ("fact",)
        self._said.append(getattr(self, kind)())
        return self._said[-1]

    def fact(self) -> Record:
        row = self._rng.choice(self._rows)
        slots = {name: self._word(name) for held, name in _SLOT.findall(row[1]) if held}
        slots |= {"it": self._word("service"), "v": self._fill(row[0])}
        self._facts.append(_Fact(self._rng.choice(_SCOPES), row, slots, self._rng.choice((1, 2))))
        return self._stated(self._facts[-1])

    def note(self) -> Record:
        type, form = self._rng.choice(self._notes)
        return Record(text=self._fill(form), scope=self._rng.choice(_SCOPES), type=type)

    def retold(self) -> Record:
        source = self._rng.choice(self._sentences)
        text = self._fill("{telling}", {"it": source["text"].removeprefix("- ")})
        return Record(text=text, scope=self._rng.choice(_SCOPES), type=MemoryType(source.get("type", "fact")))

    def copy(self) -> Record:
        return self._rng.choice(self._said)

    def paraphrase(self) -> Record:
        if self._rng.random() < 0.5:
            fact = self._rng.choice(self._facts)
            return self._stated(replace(fact, wording=3 - fact.wording))
        earlier = self._rng.choice(self._said)
        return replace(earlier, text=self._fill("{aside}", {"it": earlier.text}))

    def update(self) -> Record:
        """Half of them announce the change, and half just give the new value."""
        place = self._rng.randrange(len(self._facts))
        fact = self._facts[place] = self._revalued(self._facts[place])
        return self._stated(replace(fact, wording=self._rng.choice((1, 2, 3, 3))))

    def lookalike(self) -> Record:
        """The same words with another value, in a case of its own or about another subject."""
        fact = self._revalued(self._rng.choice(self._facts))
        if self._rng.random() < 0.5:
            stated = self._stated(fact)
            text = re.sub(r"^(The|A|We|There|Each|If|To|At)\b", lambda word: word[0].lower(), stated.text)
            return replace(stated, text=f"{self._word('case')}, {text}")
        others = {name: self._word(name) for name in fact.slots if name in self._words}
        return self._stated(replace(fact, slots={**fact.slots, **others, "it": self._word("service")}))

    def _revalued(self, fact: _Fact) -> _Fact:
        while (value := self._fill(fact.row[0])) == fact.slots["v"]:
            pass
        return replace(fact, slots={**fact.slots, "old": fact.slots["v"], "v": value})

    def _stated(self, fact: _Fact) -> Record:
        return Record(text=self._fill(fact.row[fact.wording], fact.slots), scope=fact.scope)

    def _word(self, name: str) -> str:
        return self._fill(f"{{{name}}}")

    def _fill(self, form: str, slots: Mapping[str, str] | None = None) -> str:
        """`{Name}` and `{NAME}` are `{name}` with a capital, and in capitals."""

        def word(slot: re.Match[str]) -> str:
            name = slot[2].lower()
            if name[0].isdigit():
                return str(self._rng.randint(*map(int, name.split("-"))))
            found = (slots or {}).get(name) or self._fill(self._rng.choice(self._words[name]), slots)
            if slot[2].isupper():
                return found.upper()
            return found[0].upper() + found[1:] if slot[2][0].isupper() else found

        return _SLOT.sub(word, form)


def synthetic_records(seed: int = 0) -> Iterator[Record]:
    """An endless, repeatable stream of records, said twenty minutes apart."""
    author = _Author(seed)
    for number in count():
        yield replace(author.next(), created_at=_START + timedelta(minutes=20 * number))
