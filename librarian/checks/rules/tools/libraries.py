"""A line names a library that the project's manifests do not have, and that its code does not use."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.claims.stance import Stance, is_affirmed, sentence_around, stance_of
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.vanished import Removal, removal_of
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import PROGRAMS, suffix_of
from librarian.repository.history import Commit
from librarian.repository.manifests import declared_in, keys_of, package_key
from librarian.repository.usage import uses
from librarian.repository.words import parts_of

_STACK = re.compile(
    r"(?i)\b(?:stack|dependenc\w+|librar\w+|packages|technolog\w+|frameworks?|tooling|crates|gems)\b"
)
_USES = re.compile(
    r"(?i)\b(?:us(?:es?|ing)|built (?:with|on)|powered by|via|with|relies on|depends on|based on)\b"
)
_PACKAGE = re.compile(r"(?:[\w.-]+:)?(@?[A-Za-z][\w./-]*\w)(?:[:@<>=~^ ]+v?\d[\w.+-]*)?")
_TITLE = re.compile(r"(?<![\w./-])[A-Z][\w.-]*\w(?: [A-Z][\w.-]*\w)?")
# These only say which version a package would have. What is left in them is not thereby used.
_CATALOGUE = re.compile(r"pnpm-workspace\.yaml|Directory\.Packages\.props")
_LABEL = re.compile(r"[\s*|-]*+[A-Z][\w /&-]{2,30}[*]*+[:|][\s*`]*+")
_FEW_FILES = 3  # in more, it is hardly just a comment that was left behind
_FENCED = {
    "xml": "pom.xml",
    "toml": "Cargo.toml",
    "json": "package.json",
    "ruby": "Gemfile",
    "elixir": "mix.exs",
}
_ANY_WORD = re.compile(r"[\w@./-]+")
_FIRST_WORD = re.compile(r"[a-z@][\w./-]*\w(?=[*`]*(?:\s*$|\s*[:(<>=~—–]| - ))")


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        yield from _in_quoted_manifest(case, passage)
        if passage.form in (Form.FENCE, Form.HEADING):
            continue
        is_listed = any(
            _STACK.search(above.text[:200]) for above in (*passage.headings[-2:], *passage.lead_ins)
        )
        for name in _names(passage):
            if (is_listed or _is_said_to_be_used(name)) and (found := _judged(case, name, is_listed)):
                yield found


def _is_said_to_be_used(name: Mention) -> bool:
    """As in "React 18", "built with React", "Jest for tests" and "Tests: Jest"."""
    passage, before = name.passage, name.before(60)
    if name.after(3).strip()[:1].isdigit():
        return True
    if name.start == passage.opening:
        return name.after(8).lstrip("`*").startswith(" for ")
    if passage.form is not Form.PARAGRAPH and name.start <= 60 and _LABEL.fullmatch(before):
        return True
    return bool(_USES.search(before) and _USES.search(sentence_around(name)[0][-40:]))


def _judged(case: Case, name: Mention, is_listed: bool) -> Disproof | None:
    repository, gone = case.repository, f"{name.text} is gone"
    is_an_entry = is_listed and name.start == name.passage.opening and name.text.islower()
    if _is_declared(repository, name.text):
        return None
    # The manifests' past is asked first: it rules out nearly every word, at less cost than the code would.
    removals = repository.left_manifests.get(package_key(name.text), [])
    if not (removals or is_an_entry) or not is_affirmed(name) or _is_in_the_code(repository, name.text):
        return None
    if dropped := _dropped(repository, name.text, removals):
        commit, path, new = dropped
        fix = new if name.text.islower() and name.before(1) != ":" else None
        return Disproof(name, f"`{name.text}` left `{path}` in {commit.named}", fix, commit, group=gone)
    if is_an_entry and (used := _was_imported(case, name)):
        why = f"no code uses `{name.text}`, which left `{used.before.path}` in {used.commit.named}"
        return Disproof(name, why, None, used.commit, group=gone)
    if is_an_entry and _has_true_fellows(case, name):
        return Disproof(name, f"no manifest has `{name.text}`, and no code uses it")
    return None


def _in_quoted_manifest(case: Case, passage: Passage) -> Iterator[Disproof]:
    """A fence whose packages the project mostly has is a copy of its manifest."""
    quoted = declared_in(_FENCED[passage.language], passage.text) if passage.language in _FENCED else []
    absent = [each for each in quoted if keys_of(each.name).isdisjoint(case.repository.packages)]
    if len(quoted) <= 3 or len(absent) > len(quoted) / 3:
        return
    for each in absent:
        if found := re.search(rf"(?<![\w.-]){re.escape(each.name)}(?![\w.-])", passage.text):
            name = Mention(passage, *found.span())
            if stance_of(name) is Stance.ASSERTED:
                yield Disproof(name, f"no manifest has `{each.name}`")


def _names(passage: Passage) -> Iterator[Mention]:
    for span in passage.code_spans:
        if match := _PACKAGE.fullmatch(span.text):
            yield span.part(*match.span(1))
    if passage.form is not Form.PARAGRAPH and (first := _FIRST_WORD.match(passage.prose, passage.opening)):
        yield Mention(passage, *first.span())
    for title in _TITLE.finditer(passage.prose):
        whole = Mention(passage, *title.span())
        yield whole
        if " " in title[0]:
            yield from (whole.part(*word.span()) for word in re.finditer(r"\S+", title[0]))


def _is_declared(repository: Repository, name: str) -> bool:
    key = package_key(name)
    alike = (each for called, declared in repository.packages.items() if key in called for each in declared)
    return len(key) < 3 or any(not _CATALOGUE.search(each.where) for each in alike)


def _is_in_the_code(repository: Repository, name: str) -> bool:
    spelt = name.removesuffix(".js").replace(" ", "-")
    holders = [path for path in repository.holders(spelt) if not _CATALOGUE.search(path)]
    if len(holders) > _FEW_FILES or repository.paths.with_stem(f"{name}."):
        return True
    return any(uses(repository.source(path), spelt) for path in holders)


def _dropped(
    repository: Repository, name: str, removals: list[tuple[Commit, str]]
) -> tuple[Commit, str, str | None] | None:
    """The commit that took it out of a manifest, that manifest, and a package of a like name that came in."""
    for commit, path in removals:
        texts = repository.history.around(commit, path)
        before, after = ({each.name for each in declared_in(path, text)} for text in texts)
        if gone := [old for old in before - after if package_key(name) in keys_of(old)]:
            words = set(parts_of(min(gone)))
            return commit, path, the_one(new for new in after - before if words.intersection(parts_of(new)))
    return None


def _was_imported(case: Case, name: Mention) -> Removal | None:
    removal = removal_of(case, name, name.text)
    imported = rf"(?m)^\s*(?:import|from|use|require|using)\b.*\b{re.escape(name.text)}\b"
    return removal if removal and re.search(imported, removal.before.text) else None


def _has_true_fellows(case: Case, name: Mention) -> bool:
    """Whether it is written as a package is, in a list whose other entries are mostly declared packages."""
    fellows = (fellow for fellow in name.passage.fellows[:100] if fellow is not name.passage)
    others = [first[0] for fellow in fellows if (first := _ANY_WORD.match(fellow.text, fellow.opening))]
    declared = sum(package_key(other) in case.repository.packages for other in others)
    return suffix_of(name.text) not in PROGRAMS and declared >= 2 and declared >= len(others) / 2
