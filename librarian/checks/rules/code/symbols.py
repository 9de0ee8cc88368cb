"""A line names a class, function, constant, setting or environment variable that the code lacks."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form
from librarian.checks.claims.stance import Stance, is_negated, sentence_around, stance_of
from librarian.checks.claims.symbols import NamedSymbol
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.neighbour_names import has_true_fellows
from librarian.checks.proofs.places import locate
from librarian.checks.proofs.successors import near_name, renamed_definition, replaced_in_place
from librarian.checks.proofs.vanished import Removal, removal_of
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import LANGUAGES, is_own_code, is_test, suffix_of
from librarian.repository.manifests import package_key
from librarian.repository.usage import spells, uses
from librarian.repository.words import fold, parts_of, shortenings

_FAMILY = 3  # types of the project that end in one word, from which another with that ending is its own too
_ADVICE = re.compile(r"(?i)\b(?:use|prefer|try|consider|should|can)\b")
_BUILT_ON = re.compile(r"(?i)\b(?:implements?|extends?|inherits? from|register in|add to|see)\b")
_SORT_OF_TYPE = re.compile(
    r"\W+(?:or\W+)?(?:base )?(?:class|interface|service|struct|trait|protocol|behaviour)\b"
)
_DOES_THE_WORK = re.compile(r"\b(?:via|by|in|calls|through)\W+$")
_NEAR = 60  # characters, within which a file is taken for the home of a symbol
_MOST_FILES = 6  # that are parsed for one question


def check(case: Case) -> Iterator[Disproof]:
    for symbol in case.claims.all_symbols():
        if not _is_worth_asking(case.repository, symbol):
            continue
        if not _is_alive(case.repository, symbol.name):
            stance = stance_of(symbol.mention)
            if stance is not Stance.SILENT and (found := _dead(case, symbol, stance)):
                yield found
        elif symbol.is_constant and (found := _renamed_constant(case, symbol)):
            yield found


def _is_worth_asking(repository: Repository, symbol: NamedSymbol) -> bool:
    """A single word is, only if it reads as a type and a file of code was once named for it."""
    if symbol.is_distinctive:
        is_plural = not symbol.in_code and symbol.name[0].isupper() and symbol.name.endswith("s")
        return not (is_plural and _is_alive(repository, symbol.name[:-1]))
    if not (symbol.in_code and symbol.name.istitle()) or repository.holders(symbol.name, own_only=True):
        return False
    namesakes = repository.history.former.with_stem(f"{symbol.name}.")
    return any(suffix_of(path) in LANGUAGES for path in namesakes)


def _is_alive(repository: Repository, name: str) -> bool:
    """A module, a folder and a package are named as symbols are."""
    is_module = repository.paths.with_stem(f"{name}.") or package_key(name) in repository.packages
    return bool(is_module) or repository.uses(name)


def _dead(case: Case, symbol: NamedSymbol, stance: Stance) -> Disproof | None:
    looks_like_code = symbol.in_code or symbol.is_called or "_" in symbol.name
    is_weak = symbol.is_sampled or not (looks_like_code or case.claims.paths.get(symbol.mention.passage))
    if removal := removal_of(case, symbol.mention, symbol.name, roughly=is_weak):
        return _removed(case, symbol, stance, removal)
    if symbol.is_sampled or not symbol.is_distinctive or is_negated(symbol.mention):
        return None
    homes, family = _homes(case, symbol), _family(case, symbol)
    defined = [found for path in homes for found in case.repository.source(path).definitions]
    if not homes and _may_be_derived(case.repository, symbol):
        return None
    near = near_name(symbol.name, {found.name for found in defined} | family)
    if near is None and not symbol.owners:
        near = the_one(_defined_shorter(case, symbol))
    is_ours = near or _owner_is_ours(case, symbol) or _is_said_to_be_ours(case, symbol, homes, family)
    if near is None and len(homes) == 1 and symbol.name[0].isupper():
        last = parts_of(symbol.name)[-1]
        types = (found.name for found in defined if found.is_type)
        near = the_one(name for name in types if parts_of(name)[-1:] == [last])
    why = f"no code has `{symbol.name}`" + (f", but it has `{near}`" if near else "")
    sure = bool(is_ours) and stance is Stance.ASSERTED
    return Disproof(symbol.mention, why, near, sure=sure, is_hint=not is_ours)


def _removed(case: Case, symbol: NamedSymbol, stance: Stance, removal: Removal) -> Disproof:
    name, (commit, before, after) = symbol.name, removal
    is_local = re.search(rf"(?m)^[ \t]+(?:(?:const|let|var|val|mut) )*{name}\b[^(\n]*=", before.text)
    was_defined = before.defines(name) and not (symbol.is_sampled and is_local)
    # What the project only used belongs to a dependency, of which the line may still be true.
    if not (was_defined or (not symbol.is_sampled and (symbol.is_constant or _was_a_key(name, before.text)))):
        return Disproof(symbol.mention, f"no code has `{name}`", sure=False, is_hint=True)
    new = renamed_definition(name, before, after) or replaced_in_place(name, before.text, after.text, r"\w+")
    if new and _is_still_there(case, new, after.path):
        return Disproof(symbol.mention, f"`{name}` was renamed to `{new}` in {commit.named}", new, commit)
    doubts = (stance is not Stance.ASSERTED) + is_negated(symbol.mention) + (not was_defined)
    why = f"`{name}` was removed from `{before.path}` in {commit.named}"
    return Disproof(symbol.mention, why, None, commit, doubts < 2, f"{name} is gone")


def _renamed_constant(case: Case, symbol: NamedSymbol) -> Disproof | None:
    """A field `appPort` may be what reads `APP_PORT`, so only a rename shows that this spelling is dead."""
    name, repository = symbol.name, case.repository
    if any(spells(repository.source(path), name) for path in repository.holders(name)):
        return None
    if stance_of(symbol.mention) is Stance.SILENT:
        return None
    if not (removal := removal_of(case, symbol.mention, name, has=spells)):
        return None
    commit, before, after = removal
    new = replaced_in_place(name, before.text, after.text, r"[A-Z][A-Z0-9_]+")
    if not new or not _is_still_there(case, new, after.path):
        return None
    if any(new in line for line in case.page.lines):  # the page knows of it, and may be telling of the change
        return None
    return Disproof(symbol.mention, f"`{name}` was renamed to `{new}` in {commit.named}", new, commit)


def _was_a_key(name: str, text: str) -> bool:
    """Whether it was declared in a way that no grammar here counts as a definition."""
    forms = (
        rf"""["']{name}["']""",
        rf"^\s*(?:pub |readonly )?{name}\??\s*[:=]",  # a field or a setting
        rf"^\s*(?:\w+ :|@){name}(?:[ ,]|$)" if name.islower() else "",  # `field :total`, `@limit 3`
        rf"^(?:model|enum|type|input|message|service|@interface) {name}\b",  # in a schema or a header
    )
    return any(re.search(form, text, re.MULTILINE) for form in forms if form)


def _is_still_there(case: Case, name: str, path: str) -> bool:
    today = path if path in case.repository.paths else case.repository.history.renamed(path)
    return bool(today) and uses(case.repository.source(str(today)), name)


def _may_be_derived(repository: Repository, symbol: NamedSymbol) -> bool:
    """Frameworks make accessors from a field's name, and variables from a prefix and a setting's."""
    parts = parts_of(symbol.name)
    if symbol.is_constant:
        return any(repository.holders("".join(parts[start:])) for start in range(1, max(2, len(parts) - 1)))
    is_accessor = parts[0] in ("get", "set", "is", "has", "with", "where", "find", "use") and len(parts) > 1
    return parts[-1] in ("path", "url") or (is_accessor and bool(repository.holders("".join(parts[1:]))))


def _homes(case: Case, symbol: NamedSymbol) -> list[str]:
    """The files of code that its owner, its own entry or its drawing says that it is in."""
    repository, passage = case.repository, symbol.mention.passage
    found: list[str | None] = []
    if symbol.owners:
        owner = symbol.owners[-1]
        found += [path for path, each in repository.definitions(owner) if each.is_type][:_MOST_FILES]
        found += repository.paths.with_stem(f"{owner}.")[:_MOST_FILES]
    elif passage.form is Form.FENCE:
        entries = (entry for entry in case.claims.drawings[passage] if entry.name.line == symbol.mention.line)
        found += [path for entry in entries for path in repository.paths.ending(entry.path)[:_MOST_FILES]]
    else:
        before, after = sentence_around(symbol.mention)
        start, end = symbol.mention.start - len(before[-_NEAR:]), symbol.mention.end + len(after[:_NEAR])
        named = case.claims.paths[passage]
        beside = [path for path in named if start < path.mention.end and path.mention.start < end]
        found += [locate(case, path) for path in beside[:_MOST_FILES]]
    files = (path for path in found if path and path in repository.paths.files)
    return [path for path in files if suffix_of(path) in LANGUAGES]


def _defined_shorter(case: Case, symbol: NamedSymbol) -> set[str]:
    """What the project defines under a long name that is this one but for a word or two."""
    name, repository = symbol.name, case.repository
    spelt = re.findall(r"[^_]+" if "_" in name else r"^[a-z0-9]+|[A-Z][a-z0-9]*", name)
    shorter = (("_" if "_" in name else "").join(parts) for parts in shortenings(spelt) if len(parts) > 2)
    if not {"not", "no", "non"}.isdisjoint(parts_of(name)):  # without that word it would be the opposite
        return set()
    return {other for other in shorter if any(repository.definitions(other))}


def _family(case: Case, symbol: NamedSymbol) -> set[str]:
    """The project's types that end in the same word, going by the files that are named for them."""
    parts = parts_of(symbol.name)
    if not symbol.name[0].isupper() or symbol.is_constant or len(parts) < 2:
        return set()
    files = case.repository.paths.programs_ending_in(parts[-1])
    alike = (posixpath.basename(path).partition(".")[0] for path in files if not is_test(path))
    return {stem if stem[0].isupper() else "".join(map(str.capitalize, parts_of(stem))) for stem in alike}


def _owner_is_ours(case: Case, symbol: NamedSymbol) -> bool:
    """Whether its owner is a type or module of the project, with no members from elsewhere."""
    if not symbol.owners:
        return False
    if _is_in_our_namespace(case, symbol):
        return True
    owner = symbol.owners[-1]
    types = [found for _, found in case.repository.definitions(owner) if found.is_type]
    if types:
        return not any(found.inherits for found in types)
    is_a_package = package_key(symbol.owners[0]) in case.repository.packages
    return symbol.mention.before(2) == "::" and not is_a_package and bool(_homes(case, symbol))


def _is_in_our_namespace(case: Case, symbol: NamedSymbol) -> bool:
    """Whether it is a type whose owners spell a folder of the project, as `App\\Jobs` does `app/Jobs`."""
    if not symbol.name[0].isupper() or symbol.is_constant or len(symbol.owners) < 2:
        return False
    paths = case.repository.paths
    folders = [path for path in paths.of_module(symbol.owners) if is_own_code(f"{path}/x")]
    return bool(folders) and all(map(paths.is_folder, folders))


def _is_said_to_be_ours(case: Case, symbol: NamedSymbol, homes: list[str], family: set[str]) -> bool:
    if symbol.owners:
        return False
    if homes and symbol.mention.passage.form is Form.FENCE and (symbol.is_called or "_" in symbol.name):
        return True
    if _names_a_dependency(case, symbol):
        return False
    if homes and not symbol.is_constant and (symbol.is_called or symbol.in_code):
        return True
    if symbol.is_constant and _shares_a_prefix(case, symbol):
        return True
    is_of_a_family = len(family) >= _FAMILY and symbol.in_code and symbol.mention.after(1) == "`"
    if is_of_a_family and not _may_be_a_frameworks(case, symbol, family):
        return True
    return _is_described_as_ours(symbol) or has_true_fellows(case, symbol)


def _may_be_a_frameworks(case: Case, symbol: NamedSymbol, family: set[str]) -> bool:
    """Where the family is built on a framework's type, such as SwiftUI's `View`, that has members too.

    A member is then the project's only if its other words are all in the names of the project's files.
    """
    repository, (*words, last) = case.repository, parts_of(symbol.name)
    base = last.capitalize()
    files = (path for member in sorted(family)[:_FAMILY] for path in repository.paths.with_stem(member)[:1])
    builds_on = re.compile(rf"(?:[:(<]|\bextends|\bimplements) ?{base}\b")
    if not any(builds_on.search(repository.source(path).text) for path in files):
        return False
    return not repository.paths.words.issuperset(words)


def _is_described_as_ours(symbol: NamedSymbol) -> bool:
    """A type to build on, or a function that is said to do the work. Advice to use one may mean anybody's."""
    before, after = sentence_around(symbol.mention)
    if not symbol.in_code or symbol.is_constant or _ADVICE.search(before):
        return False
    if symbol.name[0].isupper() and not symbol.is_called:
        return bool(_BUILT_ON.search(before) and _SORT_OF_TYPE.match(after))
    is_a_long_call = symbol.mention.after(2) == "()" and len(parts_of(symbol.name)) > 2
    return is_a_long_call and bool(_DOES_THE_WORK.search(before))


def _names_a_dependency(case: Case, symbol: NamedSymbol) -> bool:
    """If its sentence does, the symbol may well be that package's."""
    words = re.findall(r"[\w.-]{4,}", " ".join(sentence_around(symbol.mention)))
    return any(package_key(word) in case.repository.packages for word in words if not word.islower())


def _shares_a_prefix(case: Case, symbol: NamedSymbol) -> bool:
    """Whether it starts with the project's name, as do variables of the page that the code does read."""
    prefix = symbol.name.partition("_")[0]
    names = {each.name for each in case.claims.all_symbols() if each.is_constant}
    read = [name for name in names if name.startswith(f"{prefix}_") and case.repository.holders(name)]
    return len(read) >= 2 and prefix.lower() in fold(case.repository.root.name)
