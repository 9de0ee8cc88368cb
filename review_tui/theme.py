"""Colours. Views name a role, and each theme says what its ANSI colour looks like."""

from collections.abc import Mapping

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

GOOD = "green"
BAD = "red"
CAUTION = "yellow"
ACCENT = "blue"
QUIET = "bright_black"
FAINT = "black"
KEY = "bold magenta"
REMOVED = "bold red on bright_red"
ADDED = "bold green on bright_green"
SELECTED = "on bright_blue"


def _palette(theme: Theme, normal: str, bright: str) -> TerminalTheme:
    """Eight colours each, in ANSI's order. Bright red, green and blue serve as tints behind text."""
    background, foreground, *colours = (
        Color.parse(colour).rgb
        for colour in f"{theme.background} {theme.foreground} {normal} {bright}".split()
    )
    return TerminalTheme(background, foreground, colours[:8], colours[8:])


NIGHT = Theme(
    name="night",
    dark=True,
    primary="#8fb4ff",
    accent="#cba6f7",
    warning="#f0c674",
    error="#ff9191",
    success="#93dca0",
    foreground="#dde2f0",
    background="#151824",
    surface="#1d2132",
    panel="#272c42",
    variables={"rule": "#454d6e"},
)
NIGHT_PALETTE = _palette(
    NIGHT,
    "#454d6e #ff9191 #93dca0 #f0c674 #8fb4ff #cba6f7 #86d7e0 #dde2f0",
    "#939bb8 #45232e #1c3b2c #f0c674 #2b3558 #cba6f7 #86d7e0 #ffffff",
)
DAY = Theme(
    name="day",
    dark=False,
    primary="#2454b8",
    accent="#7a35b8",
    warning="#855a00",
    error="#b3202c",
    success="#17692f",
    foreground="#23262f",
    background="#fcfaf5",
    surface="#f3f0e7",
    panel="#e7e3d6",
    variables={"rule": "#bdb9ab"},
)
DAY_PALETTE = _palette(
    DAY,
    "#bdb9ab #b3202c #17692f #855a00 #2454b8 #7a35b8 #0b6b78 #23262f",
    "#626672 #fcdfdf #d5f2da #855a00 #dae4fa #7a35b8 #0b6b78 #000000",
)


def starting_theme(environment: Mapping[str, str]) -> str:
    """Light, if the terminal says that its background is: COLORFGBG ends in white's number."""
    return DAY.name if environment.get("COLORFGBG", "").split(";")[-1] in ("7", "15") else NIGHT.name
