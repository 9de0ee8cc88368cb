"""The packages that a project's manifests declare, in each ecosystem's own file."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate
from typing import Any

from librarian.repository.paths import place_at

Entries = Iterator[tuple[str, str]]  # a name, and the versions allowed as the manifest writes them

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([<>=~!][^;#)]*)?")
# People say "GRDB" for `GRDB.swift`, and "LiveView" for `phoenix_live_view`.
_ECOSYSTEM = re.compile(r"(?i)\.swift$|^(?:swift|phoenix)[-_](?=\w+[-_]\w)")
_JSON_SECTIONS = (
    *("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "catalog"),
    *("require", "require-dev"),
)


@dataclass(frozen=True, slots=True)
class Declared:
    name: str
    versions: str  # such as "^18.2" or ">=3"; empty if the manifest does not say
    where: str  # `path:line`


def _json(text: str) -> Entries:
    manifest = json.loads(text)
    for section in _JSON_SECTIONS:
        yield from (manifest.get(section) or {}).items()


def _requirements(text: str) -> Entries:
    matches = filter(None, map(_REQUIREMENT.match, text.split("\n")))
    return ((match[1], (match[2] or "").strip()) for match in matches)


def _toml(text: str) -> Entries:
    return _toml_tables(tomllib.loads(text), False)


def _toml_tables(table: dict[str, Any], declares: bool) -> Entries:
    """Python's, Rust's and Gradle's manifests all keep packages under keys with telling names."""
    for key, value in table.items():
        telling = "dependenc" in key or key in ("packages", "dev-packages", "versions", "requires")
        if isinstance(value, list) and (telling or declares):
            yield from _requirements("\n".join(item for item in value if isinstance(item, str)))
        elif declares and isinstance(value, str):
            yield key, value
        elif declares and isinstance(value, dict):
            yield key, str(value.get("version", ""))
        elif isinstance(value, dict):
            yield from _toml_tables(value, telling)


def _maven(text: str) -> Entries:
    text = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
    properties = dict(re.findall(r"<([\w.-]+)>([^<>]*)</\1>", text))
    for name, version in properties.items():
        if name.endswith((".version", "-version")):
            yield name[: -len(".version")], version
    artifact = r"<artifactId>([^<>]+)</artifactId>\s*(?:<version>([^<>]+)</version>)?"
    for name, version in re.findall(artifact, text):
        yield name, properties.get(version[2:-1], "") if version.startswith("${") else version


def _by_pattern(*patterns: str) -> Callable[[str], Entries]:
    """For manifests that are programs, which only running would read in full."""

    def entries(text: str) -> Entries:
        for pattern in patterns:
            yield from re.findall(pattern, text, re.MULTILINE)

    return entries


_GRADLE = _by_pattern(
    r"""["'][\w.-]+:([\w.-]+)(?::(\d[\w.-]*))?["']""",
    r"""\b(?:id|kotlin)\s*\(?["']([\w.-]+)["']\)?\s+version\s+["']([\w.-]+)""",
)
_DOTNET = _by_pattern(r'<Package(?:Reference|Version)\s+Include="([^"]+)"(?:\s+Version="([^"]+)")?')
_READERS: dict[str, Callable[[str], Entries]] = {
    "package.json": _json,
    "composer.json": _json,
    "pnpm-workspace.yaml": _by_pattern(r"""^ {2,4}["']?([@\w/.-]+)["']?: ["']?([\^~]?\d[\w.-]*)"""),
    "pyproject.toml": _toml,
    "Pipfile": _toml,
    "*requirements*.txt": _requirements,
    "Cargo.toml": _toml,
    "go.mod": _by_pattern(r"^(?:require |\t)([\w./~-]+) v(\d[\w.-]*)"),
    "Gemfile": _by_pattern(r"""^\s*gem\s+["']([\w.-]+)["'](?:,\s*["']([^"']+))?"""),
    "*.gemspec": _by_pattern(r"""_dependency\s*\(?["']([\w.-]+)["'](?:,\s*["']([^"']+))?"""),
    "mix.exs": _by_pattern(r"""\{:(\w+),\s*(?:"([^"]+)"|git|path)"""),
    "pom.xml": _maven,
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    "*.versions.toml": _toml,
    "*.csproj": _DOTNET,
    "*.fsproj": _DOTNET,
    "Directory.*.props": _DOTNET,
    "Package.swift": _by_pattern(
        r"""url:\s*"[^"]*/([\w.-]+?)(?:\.git)?",\s*(?:(?:\.upToNext\w+\()?(?:from|exact):\s*"([\d.]+))?"""
    ),
    # The only small file that lists the packages of an Xcode project.
    "Package.resolved": _by_pattern(
        r'"location" ?: "[^"]*/([\w.-]+?)(?:\.git)?",\s*"state" ?: \{[^{}]*?(?:"version" ?: "([\d.]+)"\s*)?\}'
    ),
    "Podfile": _by_pattern(r"""^\s*pod\s+["']([\w.-]+)[^"']*["'](?:,\s*["']([^"']+))?"""),
    "pubspec.yaml": _by_pattern(r"^  (\w+): *([\^>=]*\d[\w.+-]*)"),
}
_MANIFEST = re.compile("|".join(f"({translate(name)})" for name in _READERS))


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.match(path.rpartition("/")[2]))


def declared_in(path: str, text: str) -> list[Declared]:
    """A manifest that is broken declares nothing."""
    match = _MANIFEST.match(path.rpartition("/")[2])
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if match and match.lastindex:
            entries = list(_READERS.values())[match.lastindex - 1](text)
            return [Declared(name, str(versions), _place_of(path, text, name)) for name, versions in entries]
    return []


def _place_of(path: str, text: str, words: str) -> str:
    """`path:line` of the first place where the words stand whole."""
    at = text.find(words)
    while at > 0 and (text[at - 1].isalnum() or re.match(r"[\w/-]", text[at + len(words) :][:1])):
        at = text.find(words, at + 1)
    return place_at(path, text, at) if at >= 0 else path


def package_key(name: str) -> str:
    """The form in which "Next.js" and `next`, or "Spring Boot" and `spring-boot`, are one."""
    return re.sub(r"[^a-z0-9]", "", re.sub(r"\.js$", "", name.lower()))


def keys_of(name: str) -> set[str]:
    """What people call a package: its name, or that less its owner or a part that only packaging needs."""
    name = re.sub(r"/v\d+$", "", name)
    owner, _, own = name.rpartition("/")
    if own in ("core", "framework", "client", "test", "kit", "cli", "sdk", "js", "framework-bundle"):
        called = {name, owner.rpartition("/")[2], owner.lstrip("@").removesuffix("js") + own}
    elif owner.startswith("@"):
        called = {name}
    else:
        called = {name, own, re.sub(r"-(?:starter-parent|bom|core)$|^org\.", "", own)}
        called.add(_ECOSYSTEM.sub("", own))
    return {package_key(each.replace("springframework", "spring")) for each in called} - {""}


def programs_in(path: str, text: str) -> list[str]:
    """The commands that a manifest installs."""
    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError):
        if path.endswith(".json"):
            manifest = json.loads(text)
            named = [manifest["name"]] if isinstance(manifest["bin"], str) else manifest["bin"]
            return [name.rpartition("/")[2] for name in named]
        if path.endswith("Cargo.toml"):
            manifest = tomllib.loads(text)
            return [each["name"] for each in manifest.get("bin") or [manifest["package"]]]
        if path.endswith("pyproject.toml"):
            manifest = tomllib.loads(text)
            return list(manifest.get("project", {}).get("scripts") or manifest["tool"]["poetry"]["scripts"])
    return re.findall(r'(?:\.executable\(\s*name:\s*"|<ToolCommandName>)([\w-]+)', text)
