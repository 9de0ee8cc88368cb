"""The six detectors. Pure: each text is a fixed template around what was observed."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from librarian.discovery.commands import (
    changes_files,
    error_kind,
    is_general,
    is_notable,
    is_telling,
    is_variant,
)
from librarian.discovery.observations import Candidate, Observation, score, spread, support
from librarian.discovery.tool_calls import CALL, EDIT, READ, RUN
from librarian.domain.memory import MemoryType
from librarian.domain.pairs import Evidence
from librarian.text.secrets import REDACTED

_Key = TypeVar("_Key", bound=Hashable)

_HABIT = 3  # conversations: within one, an agent repeats whatever the task in hand needs
_INSISTENT = 5  # times, in fewer conversations, for what does not look like the task in hand
_FIX_WITHIN = 8  # calls after the error
_FOLLOWS = 0.7  # of the times that the first step is taken
_HOT_TOUCHES, _HOTTEST = 5, 2
_INSTEAD, _AFTER, _AFTER_EDITING = "{1} works instead.", "it works after {1}.", "it works after editing {1}."
_SETTINGS = re.compile(
    r"(?i)(?:config|settings|\.env|rc|dockerfile)(?:\.[\w.]+)?$|\.(?:ya?ml|toml|ini|cfg|conf)$"
)
# Files that every project has, and every agent knows to look at.
_OBVIOUS = re.compile(
    r"(?i)(?:^|/)(?:(?:readme|changelog|claude|agents|gemini|memory|todo)(?:\.\w+)*|package(?:-lock)?\.json"
    r"|pyproject\.toml|cargo\.toml|go\.(?:mod|sum)|makefile|\.gitignore|[^/]*[.-]lock(?:\.yaml)?)$"
    r"|(?:^|/)\.(?:claude|codex|git)/"
)


def detect(scope: str, observations: Iterable[Observation]) -> list[Candidate]:
    """From one project's observations. What a richer finding says is not said again by a plainer one."""
    seen = sorted(observations, key=lambda each: (each.conversation, each.at))
    talks = [list(talk) for _, talk in groupby(seen, key=lambda each: each.conversation)]
    found = [*_fixes(scope, talks), *_sequences(scope, talks)]
    said = {fact for candidate in found for fact in candidate.facts}
    plainer = (_recurring_errors, _repeated_commands, _repeated_calls, _hot_files)
    return found + [c for detector in plainer for c in detector(scope, seen) if c.facts[0] not in said]


def _habits(seen: Iterable[Observation], key: Callable[[Observation], _Key]) -> list[list[Observation]]:
    groups = defaultdict(list)
    for each in seen:
        if each.input and REDACTED not in each.input:
            groups[key(each)].append(each)
    return [group for group in groups.values() if _is_habit(group)]


def _is_habit(seen: Sequence[Observation]) -> bool:
    first = seen[0]
    general = first.error is not None or first.kind == CALL or (first.kind == RUN and is_general(first.input))
    return spread(seen) >= _HABIT or (len(seen) >= _INSISTENT and (general or spread(seen) > 1))


def _candidate(
    scope: str, detector: str, base: float, template: str, facts: tuple[str, ...], *evidence: Evidence
) -> Candidate:
    """An error's wording varies, so it is not among the facts, and comes with the template."""
    return Candidate(
        scope=scope,
        detector=detector,
        text=template.format(*(f"`{fact}`" for fact in facts)),
        facts=facts,
        type=MemoryType.PROCEDURE if detector in ("error_then_fix", "sequence") else MemoryType.DISCOVERY,
        score=score(base, int(evidence[0].weight)),
        evidence=evidence,
        name="\n".join([detector, *facts]),
    )


def _commonest(texts: Iterable[str]) -> str:
    """Of equals, the first in alphabetical order."""
    return statistics.mode(sorted(texts))


def _quoted(failures: Iterable[Observation]) -> str:
    error = _commonest(each.error or "" for each in failures)
    return "“" + error.replace("{", "{{").replace("}", "}}") + "”"


def _ran(each: Observation) -> bool:
    return each.kind == RUN and is_notable(each.input)


def _fixes(scope: str, talks: Sequence[Sequence[Observation]]) -> Iterator[Candidate]:
    cures = defaultdict(list)
    last_worked: dict[str, Observation] = {}
    for talk in talks:
        for at, each in enumerate(talk):
            if each.worked:
                last_worked[each.input] = max(each, last_worked.get(each.input, each), key=lambda o: o.at)
            elif (
                is_telling(each.error or "")
                and _ran(each)
                and (cure := _cure(each, talk[at + 1 : at + 1 + _FIX_WITHIN]))
            ):
                cures[each.input, *cure].append(each)
    for (failed, fix, remedy), failures in cures.items():
        worked_since = failed in last_worked and last_worked[failed].at > max(each.at for each in failures)
        if remedy == _INSTEAD and worked_since:
            continue
        template = f"When {{0}} fails with {_quoted(failures)}, {remedy}"
        evidence = support(
            "error_then_fix", "this fix worked, with nothing else changed in between,", failures
        )
        yield _candidate(scope, "error_then_fix", 0.7, template, (failed, fix), evidence)


def _cure(failure: Observation, after: Sequence[Observation]) -> tuple[str, str] | None:
    """A command that worked in its place, or the only thing done before it worked itself; and the wording."""
    between: set[tuple[str, str]] = set()
    for each in after:
        if each.is_unknown and _ran(each):
            return None  # it may have been the cure, and may have failed
        if each.worked and _ran(each):
            if each.input == failure.input:
                return between.pop() if len(between) == 1 else None
            if not between and is_variant(failure.input, each.input):
                return each.input, _INSTEAD
            between.add((each.input, _AFTER))
        elif each.kind == EDIT and _SETTINGS.search(each.input):
            between.add((each.input, _AFTER_EDITING))
        elif each.kind == RUN and each.input.startswith("chmod ") and each.worked:
            between.add((each.input, _AFTER))
        elif each.kind == EDIT or (each.kind == RUN and not _ran(each) and changes_files(each.input)):
            return None  # the cure may have been that, and code that was mended stays mended
    return None


def _sequences(scope: str, talks: Sequence[Sequence[Observation]]) -> Iterator[Candidate]:
    pairs = defaultdict(list)
    taken: Counter[tuple[str, str]] = Counter()
    for talk in talks:
        done = (each for each in talk if each.error is None and (_ran(each) or each.kind == EDIT))
        steps = [max(run, key=lambda each: each.worked) for _, run in groupby(done, lambda each: each.input)]
        taken.update((step.kind, step.input) for step in steps)
        for first, then in pairwise(steps):
            if first.input and then.kind == RUN and first.worked and then.worked:
                pairs[first.kind, first.input, then.input].append(then)
    for (kind, before, after), seen in pairs.items():
        # A command that follows everything, as tests do, says nothing of what it follows.
        bound = len(seen) >= _FOLLOWS * taken[kind, before] and len(seen) >= _FOLLOWS * taken[RUN, after]
        if _is_habit(seen) and bound and len(seen) > len(pairs.get((RUN, after, before), ())):
            template = "After editing {0}, run {1}." if kind == EDIT else "After {0}, run {1}."
            share = Evidence("follows", f"in {len(seen)} of the {taken[kind, before]} times", 1.0)
            evidence = support("sequence", "the one followed the other", seen)
            yield _candidate(scope, "sequence", 0.55, template, (before, after), evidence, share)


def _recurring_errors(scope: str, seen: Sequence[Observation]) -> Iterator[Candidate]:
    failed = (each for each in seen if is_telling(each.error or "") and (_ran(each) or each.kind == CALL))
    for group in _habits(failed, lambda each: error_kind(each.error or "")):
        call = _commonest(each.input if each.kind == RUN else each.tool for each in group)
        evidence = support("recurring_error", "this error came", group)
        template = f"{{0}} often fails with {_quoted(group)}."
        yield _candidate(scope, "recurring_error", 0.5, template, (call,), evidence)


def _repeated_commands(scope: str, seen: Sequence[Observation]) -> Iterator[Candidate]:
    for group in _habits((each for each in seen if each.worked and _ran(each)), lambda each: each.input):
        evidence = support("repeated_command", "it ran without an error", group)
        template = "{0} is a command in regular use here."
        yield _candidate(scope, "repeated_command", 0.45, template, (group[0].input,), evidence)


def _repeated_calls(scope: str, seen: Sequence[Observation]) -> Iterator[Candidate]:
    calls = (each for each in seen if each.kind == CALL and each.worked)
    for group in _habits(calls, lambda each: (each.tool, each.input)):
        tool, given = group[0].tool, group[0].input
        page = tool == "WebFetch"
        template = (
            "The page {0} is often consulted here." if page else "The tool {1} is often called with {0}."
        )
        evidence = support("repeated_call", "the same call was made", group)
        yield _candidate(scope, "repeated_call", 0.4, template, (given,) if page else (given, tool), evidence)


def _hot_files(scope: str, seen: Sequence[Observation]) -> Iterator[Candidate]:
    touched = (e for e in seen if e.kind in (EDIT, READ) and e.error is None and not _OBVIOUS.search(e.input))
    hot = [group for group in _habits(touched, lambda each: each.input) if len(group) >= _HOT_TOUCHES]
    for group in sorted(hot, key=lambda group: (-spread(group), -len(group), group[0].input))[:_HOTTEST]:
        evidence = support("hot_file", "it was read or edited", group)
        template = "Work here keeps coming back to the file {0}."
        yield _candidate(scope, "hot_file", 0.3, template, (group[0].input,), evidence)
