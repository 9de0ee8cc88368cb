"""The one registry of what a key does. It feeds the bindings, the footer and the help."""

from dataclasses import dataclass

QUEUE, HISTORY, MEMORIES = TABS = ("Queue", "History", "Memories")
ANYWHERE = "Anywhere"

_CAPS = {
    "asterisk": "*",
    "question_mark": "?",
    "slash": "/",
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


@dataclass(frozen=True)
class Command:
    """`name` is a `do_…` method, of the tab or else of the screen. One with a `label` is in the footer."""

    tab: str
    keys: tuple[str, ...]
    name: str
    label: str
    help: str

    @property
    def caps(self) -> list[str]:
        """The keys as they are printed."""
        return [_CAPS.get(key, key) for key in self.keys]


def _tab(tab: str, *rows: tuple[str, str, str, str]) -> list[Command]:
    return [Command(tab, tuple(keys.split()), *rest) for keys, *rest in rows]


# The footer takes them in this order, for as long as they fit.
COMMANDS = (
    *_tab(
        QUEUE,
        ("a", "accept", "accept", "Accept. A contested pair asks which to keep, or both"),
        ("r", "reject", "reject", "Reject: it does not return unless a text changes"),
        ("s", "skip", "skip", "Skip: it stays in the queue"),
        ("z", "snooze", "snooze", "Snooze for a week, or wake a snoozed one"),
        ("o", "other", "other", "Keep the other one. In a chain, pick the survivor"),
        ("e", "edit", "edit", "Edit a wrong line or one of its memories, or reword a proposed one"),
        ("d", "remove", "remove line", "Remove a line that the repository disproves"),
        ("f", "filter", "filter", "Filter by action or scope, or show maybe or snoozed"),
        ("slash", "search", "search", "Filter by text"),
        ("x", "leave_out", "leave out", "Leave a member out of a chain, or put it back"),
        ("A", "accept_group", "accept group", "Accept every proposal with the same substitution"),
        ("R", "reject_group", "reject group", "Reject every proposal with the same substitution"),
        ("m", "more", "more", "Show the rest of the queue"),
        ("asterisk", "accept_all", "accept all", "Accept all that is listed, after a confirmation"),
        ("l", "relist", "", "List what still waits, skipped ones included"),
        ("escape", "clear", "", "Clear the filter"),
    ),
    *_tab(
        HISTORY,
        ("r", "roll_back", "roll back", "Roll back this change"),
        ("R", "roll_back_dream", "roll back dream", "Roll back the whole dream that made it"),
        ("f", "filter", "one dream", "Show one dream's changes"),
        ("escape", "clear", "", "Show every change"),
    ),
    *_tab(
        MEMORIES,
        ("slash", "search", "search", "Search by words, in any order, or by id"),
        ("f", "filter", "filter", "Filter by state, pin, scope or type"),
        ("e", "edit", "edit", "Edit"),
        ("p", "pin", "pin", "Pin, so that it never fades, or unpin"),
        ("x", "archive", "archive", "Archive, or bring back"),
        ("escape", "clear", "", "Clear the filter"),
    ),
    *_tab(
        ANYWHERE,
        ("u", "undo", "undo", "Undo the last step; again for the one before"),
        ("down j", "down", "", "Next row"),
        ("up k", "up", "", "Previous row"),
        ("pagedown", "page_down", "", "A page down the list"),
        ("pageup", "page_up", "", "A page up the list"),
        ("home g", "first", "", "First row"),
        ("end G", "last", "", "Last row"),
        ("enter", "zoom", "", "Read in full, or go back. It never accepts"),
        ("space J", "read_on", "", "Scroll the detail down"),
        ("K", "read_back", "", "Scroll the detail up"),
        ("1", "queue", "", "Queue tab"),
        ("2", "history", "", "History tab"),
        ("3", "memories", "", "Memories tab"),
        ("tab", "next_tab", "", "Next tab"),
        ("t", "theme", "", "Switch between dark and light"),
        ("question_mark", "help", "help", "This help"),
        ("q ctrl+c", "quit", "quit", "Quit. Every decision is already saved"),
    ),
)
KEYS = tuple(dict.fromkeys(key for command in COMMANDS for key in command.keys))


def commands_for(tab: str) -> list[Command]:
    return [command for command in COMMANDS if command.tab in (tab, ANYWHERE)]


def cap(name: str) -> str:
    """The key to name in a sentence about a command."""
    return next(command.caps[0] for command in COMMANDS if command.name == name)
