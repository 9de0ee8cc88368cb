"""A `file:line` no longer points at what it pointed at."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.paths import NamedPath
from librarian.checks.claims.stance import Stance, stance_of
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.places import locate

_NUMBERS = r"(\d{1,6}(?:[-–]L?\d{1,6})?)(?![\d.]\d|\w)"
_AFTER = re.compile(rf"(?::L?|#L|[`*]*+,? ++\(?(?:at |around |~)?(?:lines? ~?|L)){_NUMBERS}")
_BEFORE = re.compile(rf"\blines? {_NUMBERS} (?:in|of) [`*]*+$")
_SLACK = 15  # lines; what has moved less is still on the screen
_QUOTED = 8  # characters, from which code that the line quotes is looked for
_TELLING = 12  # characters, below which a line of code is like many others


def check(case: Case) -> Iterator[Disproof]:
    for path in case.claims.all_paths():
        # In a command, the number shows how to run one test.
        anchor = None if path.command else _anchor(path)
        file = locate(case, path) if anchor and stance_of(anchor) is Stance.ASSERTED else None
        if anchor and file and (found := _judged(case, anchor, file)):
            yield found


def _anchor(path: NamedPath) -> Mention | None:
    mention, text = path.mention, path.mention.passage.text
    match = _AFTER.match(text, mention.end) or _BEFORE.search(text, max(0, mention.start - 40), mention.start)
    return Mention(mention.passage, *match.span(1)) if match else None


def _judged(case: Case, anchor: Mention, file: str) -> Disproof | None:
    numbers = [int(number) for number in re.findall(r"\d+", anchor.text)]
    first, last = numbers[0], numbers[-1]
    lines = [line.strip() for line in case.repository.source(file).text.split("\n")]
    if lines == [""]:
        return None
    named = {symbol.name for symbol in case.claims.symbols[anchor.passage] if symbol.is_distinctive}
    near = "\n".join(lines[max(0, first - 1 - _SLACK) : last + _SLACK])
    defined = [found for found in case.repository.source(file).definitions if found.name in named]
    if any(name in near for name in named) or any(each.line <= first <= each.end_line for each in defined):
        return None

    if written := case.when_written(anchor):
        then = [line.strip() for line in written.source(file).text.split("\n")[first - 1 : last]][:200]
        telling = {line: first + place for place, line in enumerate(then) if len(line) >= _TELLING}
        beside = written.source(file).text.split("\n")[max(0, first - 3) : last + 2][:200]
        if any(line.strip() in near for line in beside if len(line.strip()) >= _TELLING):
            return None
        shift = the_one(
            lines.index(line) + 1 - was for line, was in list(telling.items())[:3] if lines.count(line) == 1
        )
        if telling and not defined:
            if shift is None:
                return Disproof(anchor, f"`{file}` has changed there since this was written")
            why = f"what stood at {file}:{first} when this was written is now at line {first + shift}"
            shifted = re.sub(r"\d+", lambda number: str(int(number[0]) + shift), anchor.text)
            return Disproof(anchor, why, shifted)
    if definition := the_one(defined):
        return Disproof(anchor, f"`{definition.name}` is at {file}:{definition.line}", str(definition.line))
    for quoted in (span.text for span in anchor.passage.code_spans if len(span.text) >= _QUOTED):
        places = [number for number, line in enumerate(lines, 1) if quoted in line]
        if len(places) == 1 and quoted not in near and not defined:
            fix = str(places[0]) if first == last else None
            return Disproof(anchor, f"`{quoted}` is at {file}:{places[0]}", fix)
    if first > len(lines):
        return Disproof(anchor, f"`{file}` has only {len(lines) - 1:,} lines")
    return None
