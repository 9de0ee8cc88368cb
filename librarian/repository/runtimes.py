"""The versions of a language or runtime that a project pins, or names as its least."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import translate

from librarian.repository.file_kinds import is_sample
from librarian.repository.paths import Paths, place_at

_V = r"v?(\d+(?:\.\d+){0,2})"
_FROM = rf"""["']\s*(?:>=|\^|~>|~=?)?\s*{_V}"""


@dataclass(frozen=True, slots=True)
class Runtime:
    called: str  # a pattern of its names in prose
    tool: str  # a pattern of its names in version managers, images and workflows
    least: dict[str, str]  # by a file's name, the pattern of the oldest version that it allows
    pins: dict[str, str]  # likewise, of the very version that it uses


@dataclass(frozen=True, slots=True)
class Pin:
    version: str
    is_least: bool
    where: str
    is_incidental: bool = False  # in an image or a workflow, which may try other versions on purpose


RUNTIMES = (
    Runtime(
        "C?Python",
        "python",
        {
            "pyproject.toml": rf"^(?:requires-)?python\s*=\s*{_FROM}",
            "setup.py": rf"python_requires\s*=\s*{_FROM}",
        },
        {".python-version": f"^{_V}", "runtime.txt": f"^python-{_V}"},
    ),
    Runtime(
        r"Node(?:\.?[jJ][sS])?",
        "node(?:js)?",
        {"package.json": rf'"node"\s*:\s*{_FROM}'},
        {".nvmrc": f"^{_V}", ".node-version": f"^{_V}"},
    ),
    Runtime("Go(?:lang)?", "go(?:lang)?", {"go.mod": f"^go {_V}"}, {"go.mod": f"^(?:go |toolchain go){_V}"}),
    Runtime(
        "Rust|MSRV",
        "rust",
        {"Cargo.toml": rf"^rust-version\s*=\s*{_FROM}"},
        {"rust-toolchain*": rf'^(?:channel\s*=\s*")?{_V}'},
    ),
    Runtime(
        "Ruby",
        "ruby",
        {"*.gemspec": rf"required_ruby_version\s*=\s*{_FROM}"},
        {".ruby-version": f"^(?:ruby-)?{_V}", "Gemfile": rf"^ruby\s+{_FROM}"},
    ),
    Runtime("PHP", "php", {"composer.json": rf'"php"\s*:\s*{_FROM}'}, {".php-version": f"^{_V}"}),
    Runtime("Elixir", "elixir", {"mix.exs": rf"\belixir:\s*{_FROM}"}, {}),
    Runtime("Erlang(?:/OTP)?|OTP", "erlang|otp", {}, {}),
    *(
        Runtime(f"{level}Sdk(?:Version)?", "", {}, {"*.gradle*": rf"\b{level}Sdk(?:Version)?[ =(]+(\d+)"})
        for level in ("min", "target", "compile")
    ),
    Runtime(
        "Java|JDK",
        "java|jdk|eclipse-temurin",
        {
            "pom.xml": rf"<(?:java\.version|maven\.compiler\.(?:release|source))>(?:1\.)?{_V}",
            "build.gradle*": r"(?:LanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_(?:1_)?)(\d+)",
        },
        {".java-version": f"^{_V}", ".sdkmanrc": f"^java={_V}"},
    ),
    Runtime(
        "Swift",
        "swift",
        {"Package.swift": rf"swift-tools-version:\s*{_V}", "project.pbxproj": f"SWIFT_VERSION = {_V}"},
        {".swift-version": f"^{_V}"},
    ),
    Runtime(
        r"\.NET",
        "dotnet",
        {},
        {"*.[cf]sproj": rf"[>;]net{_V}", "Directory.*.props": rf"[>;]net{_V}", "global.json": f'"{_V}'},
    ),
    *(
        Runtime(
            system,
            "",
            {
                "Package.swift": rf"""\.{system}\((?:\.|"){_V}""",
                "project.pbxproj": f"{setting}_DEPLOYMENT_TARGET = {_V}",
            },
            {},
        )
        for system, setting in (("iOS", "IPHONEOS"), ("macOS", "MACOSX"))
    ),
    Runtime("Dart", "dart", {"pubspec.yaml": rf"""^\s+sdk:\s*["']?(?:>=|\^)\s*{_V}"""}, {}),
    Runtime("Zig", "zig", {"build.zig.zon": rf"minimum_zig_version\s*=\s*{_FROM}"}, {}),
    Runtime("pnpm", "pnpm", {}, {"package.json": rf'"packageManager"\s*:\s*"pnpm@{_V}'}),
    Runtime("Yarn", "yarn", {}, {"package.json": rf'"packageManager"\s*:\s*"yarn@{_V}'}),
    Runtime("Gradle", "gradle", {}, {"gradle-wrapper.properties": f"/gradle-{_V}"}),
)


def pins_of(runtime: Runtime, paths: Paths, text_of: Callable[[str], str]) -> Iterator[Pin]:
    tool = f"(?:{runtime.tool})"
    managers = {".tool-versions": rf"^{tool}\s+(?:[a-z]+-)?{_V}", "*mise.toml": rf"^{tool}\s*=\s*{_FROM}"}
    incidental = {
        "*Dockerfile*": rf"(?i)^(?:FROM\s+\S*?\b{tool}:|ARG {tool}_VERSION=){_V}",
        ".github/*.y*ml": rf"""(?i)\b{tool}(?:[-_]versions?)?:\s*\[?(?:["']?[\d.x]+["']?,\s*)*["']?{_V}""",
    }
    for table in (runtime.least, runtime.pins, *((managers, incidental) if runtime.tool else ())):
        for name, pattern in table.items():
            for path in paths.named(re.compile(rf"\A(?:.*/)?{translate(name)}")):
                text = "" if is_sample(path) else text_of(path)
                for match in re.finditer(pattern, text, re.MULTILINE):
                    where = place_at(path, text, match.start(1))
                    yield Pin(match[1], table is runtime.least, where, table is incidental)
