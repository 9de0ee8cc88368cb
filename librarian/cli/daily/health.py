"""`health`."""

from collections.abc import Sequence

from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, progress_bar, say, warn
from librarian.domain.files import StartCost
from librarian.phrases import day, short_path, sparkline
from librarian.text.strings import counted, one_line

_GOOD, _FAIR = 90, 70
_COSTS_SHOWN = 12


def health(as_json: Json = False) -> None:
    """Score the store from 0 to 100, and say what would raise it."""
    with progress_bar() as progress:
        now = open_library().health(progress=progress)
    for warning in now.warnings:
        warn(warning)
    if as_json:
        print_json(now)
        return
    colour = "green" if now.score >= _GOOD else "yellow" if now.score >= _FAIR else "red"
    say(("Health  ", "bold"), (str(now.score), colour), " of 100")
    for part in now.parts:
        cost = f"costs {part.cost:g} of at most {part.most}" if part.memories else ""
        nouns = ("line", "lines") if part.name == "disproved" else ("memory", "memories")
        say(f"  {part.name:12}{counted(part.memories, *nouns):>16}  ", (cost, "dim"))
    if now.trend:
        first, last = now.trend[0], now.trend[-1]
        span = f"  {first.score} on {day(first.at)} → {last.score} after {last.dream}"
        say(("Trend   ", "bold"), sparkline([reading.score for reading in now.trend]), (span, "dim"))
    say(("Tokens  ", "bold"), f"about {now.tokens_active:,} in the active memories")
    say(f"  consolidation has taken {now.tokens_saved_by_consolidation:,} out of them")
    say(f"  budgets have cut {now.tokens_saved_by_recall:,} from recalls")
    _say_start_costs(now.tokens_at_start)
    at_rest = "There is nothing to do." if now.tokens_active else "`librarian check` or `librarian init`"
    for step in now.advice or [at_rest]:
        say(("Next    ", "bold"), step)


def _say_start_costs(costs: Sequence[StartCost]) -> None:
    if costs:
        say(("Start   ", "bold"), "about this many tokens load from each agent's own files, every time")
    for cost in costs[:_COSTS_SHOWN]:
        place = one_line(cost.scope or "everywhere", 28)
        largest = f"  {cost.files[0].tokens:,} from {short_path(cost.files[0].path)}" if cost.files else ""
        cut = f"  {cost.tokens_cut:,} more are cut" if cost.tokens_cut else ""
        say(f"  {cost.title:12}{place:28}{cost.tokens:>8,}", (largest, "dim"), (cut, "yellow"))
    if len(costs) > _COSTS_SHOWN:
        say((f"  and {len(costs) - _COSTS_SHOWN:,} smaller, which --json lists", "dim"))
