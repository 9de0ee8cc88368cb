"""Lists what programs can rely on, one fact a line.

surface.txt is this list for the release, commit ee4aba1. After the next release, add that one's facts to it:
    python tests/released/surface.py >> tests/released/surface.txt
"""

import contextlib
import enum
import inspect
import io
import json
import os
import tempfile
from importlib import import_module
from pathlib import Path

import typer

import librarian.library
import librarian.settings
from librarian.cli import main
from librarian.cli.app import build_app

IN_THE_DOCS = ["librarian:Library", "replay.replaying:run_replay", "replay.scratch:defaults_with"]
GROUPS = "memories agent queue history events tokens sources probes forgetting tuning upkeep insight"
# Each is run with --json, in this order.
DAY = """import notes.jsonl; add Squash --key merging; show m1; edit m6 Rebase; track CLAUDE.md; sources
check CLAUDE.md; dream; pending; show p1; show d1; status; health; list --all; recall port; profile; snooze p2
accept p1; reject p2; log; show c1; rollback p1; pin m1; unpin m1; archive m1; unarchive m1
supersede m6 Merge; blame m6; diff; forget Merge --yes; backup; restore; verify; reindex; doctor
classify pairs.jsonl; untrack CLAUDE.md; purge m5 --yes; show m999"""


def of_callable(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(parameters):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD, each.VAR_POSITIONAL):
            yield f"{name} takes {each.name} in place {place}"
        else:
            yield f"{name} takes {each.name}"
    starred = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    needed = [each.name for each in parameters if each.default is each.empty and each.kind not in starred]
    yield f"{name} needs only ({', '.join(needed)})"


def of_members(name, kind):
    for base in (base for base in kind.__mro__ if base.__module__.startswith("librarian")):
        for member in {*vars(base), *vars(base).get("__annotations__", ())}:
            if not member.startswith(("_", "model_")):
                yield f"{name}.{member} exists"
                if inspect.isfunction(method := getattr(kind, member, None)):
                    yield from of_callable(f"{name}.{member}", method)


def of_value(name, value):
    yield f"{name} exists"
    if isinstance(value, enum.EnumType):
        yield from (f"{name}.{member.name} is {member.value}" for member in value)
    elif inspect.isclass(value):
        yield from of_members(name, value)
        yield from (
            f"{name} is a {base.__name__}" for base in value.__mro__[1:] if issubclass(base, Exception)
        )
        if not hasattr(value, "model_fields"):
            yield from of_callable(name, value)
    elif inspect.isfunction(value):
        yield from of_callable(name, value)


def python_facts(library):
    for name in librarian.library.__all__:
        value = getattr(librarian.library, name)
        yield from of_value(name, value)
        if module := getattr(value, "__module__", None):
            yield f"import {module}:{name}"
    for name, value in vars(librarian.settings).items():
        if getattr(value, "__module__", None) == "librarian.settings" and not name.startswith("_"):
            yield from of_value(name, value)
            yield f"import librarian.settings:{name}"
    for group in GROUPS.split():
        yield from of_members(f"library.{group}", type(getattr(library, group)))
    for place in IN_THE_DOCS:
        module, _, name = place.partition(":")
        yield from of_value(name, getattr(import_module(module), name))
        yield f"import {place}"


def command_facts(group, above="librarian"):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{above} {name}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield from (f"{above} {name} has argument {place}" for place in range(len(arguments)))
        for option in (each for each in command.params if each not in arguments):
            yield from (f"{above} {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
        yield from command_facts(command, f"{above} {name}")


def route_facts(library):
    from librarian.web.app import build_app as build_server

    described = build_server(library).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            route, schemas = f"{method.upper()} {path}", described["components"]["schemas"]
            yield f"{route} for {operation.get('x-role')}"
            yield from (f"{route} takes {each['name']}" for each in operation.get("parameters", ()))
            yield from properties(operation.get("requestBody"), f"{route} takes ", schemas)
            done = [reply for status, reply in operation["responses"].items() if status.startswith("2")]
            yield from properties(done, f"{route} gives ", schemas)


def properties(part, above, schemas):
    """Of some part of an OpenAPI description. A memory's are left to `add` and `/api/memories`."""
    if isinstance(part, list):
        for each in part:
            yield from properties(each, above, schemas)
    elif isinstance(part, dict) and "$ref" in part:
        if (name := part["$ref"].rpartition("/")[2]) != "Memory" or "/api/memories " in above:
            yield from properties(schemas[name], above, schemas | {name: {}})  # some hold themselves
    elif isinstance(part, dict):
        for name, inner in part.get("properties", {}).items():
            yield f"{above}.{name}"
            yield from properties(inner, f"{above}.{name}", schemas)
        yield from properties([inner for key, inner in part.items() if key != "properties"], above, schemas)


def fields(value, above):
    if isinstance(value, list):
        for item in value:
            yield from fields(item, f"{above}[]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{above}.{name}"
            if name not in ("before", "after", "memory"):  # more memories, with the same fields
                yield from fields(item, f"{above}.{name}")


def json_facts():
    texts = [f"The API listens on port {port}." for port in (8080, 9090)]
    texts += [f"Database snapshots are kept for {days} days." for days in (7, 35)] + ["Use tabs."]
    records = [{"id": n, "text": text, "created_at": f"2026-0{n + 1}-01"} for n, text in enumerate(texts)]
    Path("notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("pairs.jsonl").write_text(json.dumps({"a": texts[0], "b": texts[1]}))
    Path("CLAUDE.md").write_text("- Money is kept in whole cents.\n- Money is kept in whole cents.\n")
    for command in DAY.replace("\n", ";").split(";"):
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
            main([*command.split(), "--json"])
        yield from fields(json.loads(printed.getvalue()), f"`{command.strip()}` gives ")


def facts():
    """It works in the current folder and in LIBRARIAN_HOME, which must both be empty."""
    with librarian.library.Library() as library:
        found = {*python_facts(library), *route_facts(library)}
    return found | {*command_facts(typer.main.get_command(build_app())), *json_facts()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ |= {"LIBRARIAN_HOME": f"{folder}/home", "LIBRARIAN_MODELS__NLI": "off"}
        print("\n".join(sorted(facts())))
