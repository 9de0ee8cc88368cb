"""From the spool's lines to candidates."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from librarian.discovery.commands import hides_status, plain_command
from librarian.discovery.detectors import detect
from librarian.discovery.observations import Candidate, Observation, score
from librarian.discovery.quotes import Quote, quotes_in
from librarian.discovery.tool_calls import EDIT, READ, RUN, UNKNOWN
from librarian.discovery.transcripts import read_transcript
from librarian.discovery.wishes import CORRECTION
from librarian.domain.errors import BadInput
from librarian.domain.memory import MemoryType
from librarian.domain.pairs import Evidence
from librarian.text.strings import counted, exact_form

Entry = tuple[datetime, Mapping[str, object]]


class Place(NamedTuple):
    scope: str
    root: str


class Said(NamedTuple):
    scope: str
    conversation: str
    quote: Quote


def candidates_in(entries: Iterable[Entry], place_of: Callable[[str], Place]) -> list[Candidate]:
    observed, said = defaultdict(list), []
    for at, entry in entries:
        words = {name: value for name, value in entry.items() if isinstance(value, str)}
        if not {"cwd", "conversation"} <= words.keys():
            continue
        scope, root = place_of(words["cwd"])
        if {"kind", "tool", "input"} <= words.keys():
            observed[scope].append(observation_of(at, words, root))
        said += [Said(scope, words["conversation"], quote) for quote in _quotes(words)]
    return [*quoted(said), *(found for scope, seen in observed.items() for found in detect(scope, seen))]


def _quotes(words: Mapping[str, str]) -> Iterator[Quote]:
    if {"quote", "cue"} <= words.keys():
        yield Quote(words["quote"], words["cue"])
    elif "transcript" in words:
        with suppress(BadInput):  # agents delete theirs in time
            yield from quotes_in(read_transcript(Path(words["transcript"])))


def observation_of(at: datetime, words: Mapping[str, str], root: str) -> Observation:
    kind, given = words["kind"], words["input"]
    is_unknown = words.get("outcome") == UNKNOWN
    if kind == RUN:
        is_unknown |= "error" not in words and hides_status(given)
        given = plain_command(given, root)
    elif given and kind in (EDIT, READ):
        path = os.path.normpath(os.path.join(words["cwd"], given))  # noqa: PTH118
        given = path.removeprefix(f"{root}/") if path.startswith(f"{root}/") else ""
    return Observation(
        at=at,
        conversation=words["conversation"],
        kind=kind,
        tool=words["tool"],
        input=given,
        error=words.get("error"),
        is_unknown=is_unknown,
    )


def quoted(said: Iterable[Said]) -> list[Candidate]:
    groups = defaultdict(list)
    for each in said:
        groups[each.scope, exact_form(each.quote.text)].append(each)
    found = []
    for (scope, form), group in groups.items():
        text, cue = min((each.quote.text, each.quote.cue) for each in group)
        times = len({each.conversation for each in group})
        how = "corrected the agent" if cue == CORRECTION else "stated a preference"
        detail = f"the user {how} in these words, in {counted(times, 'conversation')}"
        found.append(
            Candidate(
                scope=scope,
                detector=cue,
                text=text,
                facts=(),
                type=MemoryType.PREFERENCE,
                score=score(0.8, times),
                evidence=(Evidence(cue, detail, float(times)),),
                name=form,
            )
        )
    return found
