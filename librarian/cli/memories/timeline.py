"""`blame`, `diff` and `probe`."""

from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import say_memories
from librarian.cli.memories.forget import MEMORY_ID
from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, room, say
from librarian.domain.change import Revision
from librarian.domain.errors import NotFound
from librarian.domain.memory import MemoryFilter
from librarian.domain.recalled import Mode
from librarian.phrases import day, describe_difference, minute, place
from librarian.text.strings import one_line

if TYPE_CHECKING:
    from librarian.library import Library

_WHEN = "A time, `yesterday`, `3 days ago`, or the end of a dream (d3) or a change (c41)."
_COLOURS = {"added": "green", "restored": "green", "reworded": "yellow", "changed": "yellow"}
probe = typer.Typer(no_args_is_help=True, help="Queries that must keep their answers, whatever fades.")


def blame(
    which: Annotated[str, typer.Argument(metavar="ID|QUERY", help="A memory, or a query that finds it.")],
    as_json: Json = False,
) -> None:
    """Tell a belief's story: who said it, what replaced it, and who accepted that."""
    library = open_library()
    story = library.history.blame(which if MEMORY_ID.fullmatch(which) else _found_by(library, which))
    if as_json:
        print_json(story)
        return
    for event in story.events:
        if what := _told(event):
            change = event.change
            say(
                (f"{change.id}  ", "cyan"),
                (f"{minute(change.at)}  ", "dim"),
                (one_line(change.actor), "bold"),
                f" {what}",
            )
            if event.before is None or event.before.text != event.after.text:
                say("    " + one_line(event.after.text, room(4)))
    say(("\nIt stands at", "bold"))
    say_memories(story.chain[-1:])


def _found_by(library: "Library", query: str) -> str:
    """What holds the very words comes first, so that a belief can be found by what it used to be."""
    literal = library.memories.find(MemoryFilter(state=None, text=query), limit=1, newest_first=True)
    if memories := literal or library.forgetting.matching(query):
        return memories[0].id
    if hits := library.recall(query, scope="*", limit=1, use=False, mode=Mode.KEYWORD).hits:
        return hits[0].memory.id
    raise NotFound(f"no memory matches '{one_line(query)}'", hint="librarian list --all")


def _told(event: Revision) -> str | None:
    change, memory = event.change, event.after
    if event.before is None:
        said = f", said {day(memory.created_at)}" if memory.created_at else ""
        return f"brought {memory.id}{said} ({place(memory.source, memory.line)})"
    how = f"accepted {change.proposal}" if change.proposal and not change.undoes else change.action
    what = describe_difference(event.before, memory)
    return f"{how}: {memory.id} {what}" if what else None


def diff(
    start: Annotated[str | None, typer.Argument(metavar="FROM", help=_WHEN)] = None,
    end: Annotated[str | None, typer.Argument(metavar="TO", help="By default, now.")] = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two times or dreams. By default: since the dream before the last."""
    differences = open_library().history.diff(start, end)
    if as_json:
        print_json(differences)
        return
    for each in differences:
        before, after = each.before, each.after
        note = describe_difference(before, after) if before and after else ""
        say(
            (f"{each.kind:10}", _COLOURS.get(each.kind, "red")),
            (f" {each.memory}", "cyan"),
            (f"  {note}", "dim"),
        )
        texts = dict.fromkeys(memory.text for memory in (before, after) if memory)
        for mark, text in zip("-+" if len(texts) == 2 else " ", texts, strict=True):
            say(f"  {mark} {one_line(text, room(4))}")
    if not differences:
        say("Nothing changed.")


@probe.command("add")
def add_probe(
    query: Annotated[str, typer.Argument(help="What an agent might ask.")],
    memory: Annotated[str, typer.Argument(help="The memory that answers it, such as m17.")],
    as_json: Json = False,
) -> None:
    """Guard an answer: no dream will take it away unasked."""
    added = open_library().probes.add(query, memory)
    if as_json:
        print_json(added)
    else:
        say("Added ", (added.id, "cyan"), f", which guards {added.memory}.")


@probe.command("list")
def list_probes(as_json: Json = False) -> None:
    """List your probes, and those kept from recalls."""
    probes = open_library().probes.list()
    if as_json:
        print_json(probes)
        return
    for each in probes:
        kind = "yours   " if each.own else "recalled"
        say((f"{each.id:6}", "cyan"), (f"{kind}  {each.memory:8}", "dim"), one_line(each.query, room(24)))
    if not probes:
        say("There are no probes. A recall leaves one, and so does ", ("librarian probe add", "cyan"), ".")


@probe.command("remove")
def remove_probe(
    id: Annotated[str, typer.Argument(help="A probe, such as q3.")], as_json: Json = False
) -> None:
    """Stop guarding an answer."""
    open_library().probes.remove(id)
    if as_json:
        print_json({"removed": id})
    else:
        say("Removed.")
