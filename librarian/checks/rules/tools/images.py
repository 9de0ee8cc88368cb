"""A line gives a container image, or a server that runs from one, another tag than the project does."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention, Passage
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.file_kinds import is_code, is_sample
from librarian.repository.paths import place_at

_TAGGED = re.compile(
    r"(?:\bFROM (?:--\S+ )?|\bimage: ['\"]?|`)(?:[\w.-]+/)*([a-z][\w.-]*):(v?\d[\w.-]*\w|\d)(?![\w:/])"
)
_SERVER = re.compile(
    r"\b(Postgre(?:s|SQL)|MySQL|MariaDB|Redis|Valkey|Mongo(?:DB)?|Elasticsearch|RabbitMQ|Neo4j)\W{1,4}v?"
    r"(\d\d?(?:\.\d+)*+)(?![\w+-]|,? (?:or|and) )"
)
_IMAGES = {"postgresql": "postgres", "mongodb": "mongo"}
_NAMES_IMAGES = re.compile(
    r"(?i)(?:dockerfile|containerfile)[^/]*$|compose[^/]*\.ya?ml$|^\.github/workflows/"
)


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for image, tag in _claims(passage):
            used = _tags(case, image)
            agrees = any(re.match(rf"v?{re.escape(tag.text)}(?!\d)", each) for each in used)
            is_finer = any(tag.text.startswith(f"{each.partition('-')[0]}.") for each in used)
            if used and not agrees and not is_finer and is_affirmed(tag):
                first, where = next(iter(used.items()))
                is_version = tag.before(1) != ":"
                fix = the_one(each.partition("-")[0] if is_version else each for each in used)
                yield Disproof(tag, f"`{where}` uses {image}:{first}", fix)


def _claims(passage: Passage) -> Iterator[tuple[str, Mention]]:
    for match in (*_TAGGED.finditer(passage.text), *_SERVER.finditer(passage.text)):
        name = match[1].lower()
        is_port = match[2].isdigit() and len(match[2]) > 3
        if not is_port:
            yield _IMAGES.get(name, name), Mention(passage, *match.span(2))


def _tags(case: Case, image: str) -> dict[str, str]:
    """With where each is first used. A build's last stage is the one that runs, so it comes first."""
    tags: dict[str, str] = {}
    for path in case.repository.paths.named(_NAMES_IMAGES):
        source = case.repository.source(path)
        code = source.code if f"{image}:" in source.text and is_code(path) and not is_sample(path) else ""
        for match in reversed(list(_TAGGED.finditer(code))):
            if match[1] == image:
                tags.setdefault(match[2], place_at(path, code, match.start()))
    return tags
