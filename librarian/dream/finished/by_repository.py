"""Proof from the default branch: a merge, a tag, a commit that names the work, or the thing itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from librarian.dream.finished import wording
from librarian.dream.finished.open_work import OpenWork
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import EXTENSIONS, suffix_of
from librarian.repository.landed import Landed, Landing
from librarian.text.strings import counted, one_line

# "#3" alone may be the third rule of a list, so a number counts after these words or at a phrase's start.
_NUMBER = re.compile(
    r"(?:^|[\[(:,+]|\b(?:prs?|mr|pull request|issues?|bug|fix|close|merges?|review|land|finish|and)\b)"
    r"[\s*]*+#(\d{1,6})\b",
    re.IGNORECASE,
)
_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? (?:issue )?#(\d{1,6})\b", re.IGNORECASE)
_LANDS = re.compile(r"^Merge pull request #(\d{1,6})\b|\(#(\d{1,6})\)$")
_IS_FOR = re.compile(r"[(\[]#(\d{1,6})[)\]]")
_PULL_REQUEST = re.compile(r"\b(?:prs?|mr|pull request|merge|review)\b", re.IGNORECASE)
# After these, a reference is what the work waits on or stems from, and not the work.
_ANOTHERS = re.compile(
    r"(?<!-)\b(?:after|once|when|until|since|from|see|like|upstream|follow[- ]?up|by|depends|regress\w*)"
    r"(?:\W+\w+){0,2}?\W+(?:#\d|\w+/\w)",
    re.IGNORECASE,
)
_BRANCH = re.compile(
    r"\bbranch\W{1,4}([\w./-]*\w)|`([\w./-]+)` branch"
    r"|(?<![\w/.])((?:feat|feature|fix|bugfix|hotfix|chore|refactor)/[\w./-]*\w)"
    r"|\bmerge `([\w./-]+)`",
    re.IGNORECASE,
)
_TRUNKS = ("main", "master", "trunk", "develop", "dev")
_VERSION = r"`?v?(\d+\.\d+(?:\.\d+)?(?:-[\w.]*\w)?)\b(?!\.[\dx])"
_TO_RELEASE = re.compile(
    rf"(?:^\W*|[:;,.] |\b(?:to|and|then) )(?:release|publish|tag|cut|ship|prepare)"
    rf"(?: (?:the|a|version|release|for))* {_VERSION}"
    rf"|{_VERSION}\W+(?:\w+ ){{0,2}}(?:ready (?:to|for) release|not (?:yet )?released|release is pending)",
    re.IGNORECASE,
)
_STAGE = re.compile(
    r"\W*+(?:(?:(?:next steps|to-?do|plan) for|before|release) )?"
    r"(?:(?P<named>(?:phase|sprint|milestone) \d+\w?)|(?P<version>v\d+(?:\.\d+){1,2}))(?![\w-]|\.\d)",
    re.IGNORECASE,
)
_STEP = re.compile(r"\b(?:next steps?|to-?do|in progress|focus|tasks)\b", re.IGNORECASE)
# What these introduce is meant to be left when the stage ends.
_OUTLASTS = re.compile(r"\b(?:known|future|backlog|later|deferred|follow-?ups?|post)\b", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"”]{20,200})["”]')
_TO_MAKE = re.compile(
    r"\b(?:add|create|implement|write|introduce|needs?|missing)"
    r"(?: (?!(?:for|to|in|of|on|with|from|using)\b)[\w-]+){0,3}"
    r" `([^`\s]+)`",
    re.IGNORECASE,
)
_WANTED = re.compile(
    r"\b(?:needed|missing|planned|future|to (?:add|build|create|implement))\b", re.IGNORECASE
)
_NAME = re.compile(r"`([^`\s]+)`")
_FOCUS = re.compile(r"\b(?:current|active)(?: work)? (?:focus|work)\b", re.IGNORECASE)
_LEFT_BEHIND_COMMITS, _LEFT_BEHIND_SPAN = 30, timedelta(days=7)


def proofs_in(root: Path, tip: str, works: Sequence[OpenWork]) -> dict[str, str]:
    """By the name of each piece of work that the history up to `tip` shows to be done."""
    proofs = _Proofs(Landed(root, tip, [work.text for work in works]))
    return {work.name: why for work in works if (why := proofs.of(work))}


class _Proofs:
    def __init__(self, landed: Landed) -> None:
        self._landed = landed

    def of(self, work: OpenWork) -> str | None:
        return (
            self._by_quoted_title(work)
            or self._by_issue_number(work)
            or self._by_merged_branch(work)
            or self._by_release_tag(work)
            or self._by_completed_stage(work)
            or self._by_later_commit(work)
            or self._by_new_name(work)
            or self._by_old_focus(work)
        )

    def _by_quoted_title(self, work: OpenWork) -> str | None:
        """A pull request that waits, by the title that it quotes. Its number may have been a guess."""
        words = _own_words(work)
        if not (work.waits and _PULL_REQUEST.search(words)) or work.is_title:
            return None
        titles = tuple(title.casefold() for title in _QUOTED.findall(words))
        commits = self._landed.commits if titles else ()
        commit = next((commit for commit in commits if commit.subject.casefold().startswith(titles)), None)
        return f"it was merged in {_cited(commit)}" if commit else None

    def _by_issue_number(self, work: OpenWork) -> str | None:
        words = _own_words(work)
        numbers = list(dict.fromkeys(_NUMBER.findall(words)))
        if not numbers or _ANOTHERS.search(words):
            return None
        is_request = work.waits and bool(_PULL_REQUEST.search(words))
        commits = [self._settling(number, work, is_request) for number in numbers]
        if commits[-1] and all(commits):
            return f"a commit for #{numbers[-1]} has landed: {_cited(commits[-1])}"
        return None

    def _settling(self, number: str, work: OpenWork, is_request: bool) -> Landing | None:
        """A note that waits for a pull request often arrives with it. Any other must be the earlier."""
        for commit in self._by_number.get(number, ()):
            lands = (match := _LANDS.search(commit.subject)) and number in match.groups()
            if lands and is_request:
                return commit
            if work.said and commit.landed_at > work.said:
                closes = number in _CLOSES.findall(f"{commit.subject}\n{commit.body}")
                is_whole = not wording.UNFINISHED.search(commit.subject)
                if lands or (is_whole and (closes or self._landed.changes_code(commit))):
                    return commit
        return None

    @cached_property
    def _by_number(self) -> dict[str, list[Landing]]:
        found = defaultdict(list)
        for commit in self._landed.commits:
            merged = [number for match in _LANDS.findall(commit.subject) for number in match if number]
            closed = _CLOSES.findall(f"{commit.subject}\n{commit.body}")
            for number in {*merged, *closed, *_IS_FOR.findall(commit.subject)}:
                found[number].append(commit)
        return found

    def _by_merged_branch(self, work: OpenWork) -> str | None:
        words = _own_words(work)
        names = _branches(words)
        if not names or _ANOTHERS.search(words) or not all(map(self._landed.merges.get, names)):
            return None
        commit = self._landed.merges[names[-1]]
        if not (work.waits or (work.said and commit.landed_at >= work.said)):
            return None
        return f"the branch `{names[-1]}` was merged in {_cited(commit)}"

    def _by_release_tag(self, work: OpenWork) -> str | None:
        if not (found := _TO_RELEASE.search(work.text)):
            return None
        tag = self._tag_of(found[1] or found[2])
        return tag and f"the tag `{tag}` is on the default branch"

    def _tag_of(self, version: str) -> str | None:
        names = (prefix + version + ending for prefix in ("v", "") for ending in ("", ".0"))
        return next((name for name in names if name in self._landed.tags), None)

    def _by_completed_stage(self, work: OpenWork) -> str | None:
        """It is a stage of the project, or the next step towards one, and that stage is complete."""
        titles = [*work.above[-2:], work.text]
        if work.said is None or any(_OUTLASTS.search(title) for title in titles):
            return None
        is_a_step = any(_STEP.search(title[:40]) for title in titles[-2:]) and not work.is_title
        stages = (_STAGE.match(title) for title in reversed(titles if is_a_step else titles[-1:]))
        if not (stage := next(filter(None, stages), None)):
            return None
        name = stage["named"] or stage["version"]
        if stage["version"] and (tag := self._tag_of(name.lstrip("vV"))):
            return f"it was for {name}, and the tag `{tag}` is on the default branch"
        named = rf"{re.escape(name)}(?![\w-]|\.\d)"
        says_so = re.compile(
            rf"\b(?:complete|finish|close|release|ship)[ds]? (?:the )?{named}"
            rf"|\b{named}:? (?:is )?(?:complete|finished|done|released|shipped)",
            re.IGNORECASE,
        )
        later = (commit for commit in self._landed.commits if commit.written_at > work.said)
        commit = next((commit for commit in later if says_so.search(commit.subject)), None)
        return f"{name} was completed in {_cited(commit)}" if commit else None

    def _by_later_commit(self, work: OpenWork) -> str | None:
        if work.said is None or len(work.gist) < 2 or _branches(work.text):
            return None
        for commit in self._finishing_commits:
            if commit.written_at <= work.said or not wording.is_about(work.gist, commit.subject):
                continue
            if wording.DONE_TITLE.search(commit.subject) or self._landed.changes_code(commit):
                return f"a later commit does it: {_cited(commit)}"
        return None

    @cached_property
    def _finishing_commits(self) -> list[Landing]:
        return [commit for commit in self._landed.commits if not wording.UNFINISHED.search(commit.subject)]

    def _by_new_name(self, work: OpenWork) -> str | None:
        """It asks for a file or a name that was not there then, and is now."""
        names = _TO_MAKE.findall(work.text)
        if not names and work.text.startswith("`") and _WANTED.search(_own_words(work, always=True)):
            names = _NAME.findall(re.split(r"[:(→—–]| - ", work.text)[0])
        if work.is_title or not names or work.said is None:
            return None
        places = [_place_of(name, self._landed.now) for name in names]
        if not all(places) or not (then := self._landed.as_of(work.said)):
            return None
        if any(_was_there(name, then) for name in names):
            return None
        return f"`{names[0]}` did not exist when this was written, and is now in {places[0]}"

    def _by_old_focus(self, work: OpenWork) -> str | None:
        if not (work.is_title and _FOCUS.search(work.text)) or not all(m.created_at for m in work.lines):
            return None
        said = max(line.created_at for line in work.lines if line.created_at)
        since = [commit for commit in self._landed.main_line if commit.written_at > said]
        if len(since) < _LEFT_BEHIND_COMMITS or since[0].written_at - said < _LEFT_BEHIND_SPAN:
            return None
        return f"this was the focus on {said.date()}, and {counted(len(since), 'commit')} have landed since"


def _own_words(work: OpenWork, *, always: bool = False) -> str:
    """A bare state, such as "Ready to merge", is about what its title names."""
    is_bare = always or (work.waits and len(work.gist) <= 2)
    return wording.without_links(" ".join([*work.above[-1:], work.text]) if is_bare else work.text)


def _branches(words: str) -> list[str]:
    return [name for match in _BRANCH.findall(words) for name in match if name and name not in _TRUNKS]


def _cited(commit: Landing) -> str:
    return f'{commit.id[:7]} ({commit.landed_at.date()}), "{one_line(commit.subject, 120)}"'


def _files_called(name: str, repository: Repository) -> Iterable[str]:
    ending = "/" + name.strip("/").removeprefix("./")
    return (
        path for path in repository.tree.files if f"/{path}".endswith(ending) or f"{ending}/" in f"/{path}"
    )


def _symbol(name: str) -> str:
    return name.partition("(")[0].replace("::", ".").rpartition(".")[2]


def _place_of(name: str, repository: Repository) -> str | None:
    if path := min(_files_called(name, repository), default=None):
        return path
    is_path = "/" in name or suffix_of(name) in EXTENSIONS
    return None if is_path else next((path for path, _ in repository.definitions(_symbol(name))), None)


def _was_there(name: str, repository: Repository) -> bool:
    return _place_of(name.rstrip("/").rpartition("/")[2], repository) is not None
