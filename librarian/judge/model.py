"""The fitted judge: how signals become odds. It is plain JSON, and NumPy evaluates it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from librarian.domain.errors import BadInput
from librarian.judge.forest import Forest, Odds, Signals
from librarian.judge.pairs import scope_known
from librarian.judge.second_look import SecondLook
from librarian.text.strings import digest, one_line

SHIPPED = Path(__file__).with_name("judge.json")
FORMAT = 1  # rises when a signal or a rule changes its meaning, so that every pair is judged again

_FORESTS = ("screen", "alone", "among", "conflict")


class LineForests(NamedTuple):
    """For two lines of files."""

    clashing: Forest  # whether a plain clash is a conflict
    repeating: Forest  # whether two that do not clash are a duplicate


@dataclass(frozen=True, eq=False, kw_only=True)
class Judge:
    screen: Forest  # from neighbour signals: below zero, a pair's words are not worth comparing
    alone: Forest  # whether two texts are a duplicate or a conflict, from the texts alone
    among: Forest  # the same, knowing their scope too
    conflict: Forest  # if they are one or the other, whether they are a conflict
    second_look: SecondLook
    lines: LineForests
    fitted_on: Sequence[str] = ()
    # An operator's own adjustment: added to the log-odds, the weights times their signals.
    bias: float = 0.0
    weights: Mapping[str, float] = field(default_factory=dict)

    def worthy(self, signals: Signals) -> NDArray[np.intp]:
        return np.flatnonzero((scope_known(signals) < 1) | (self.screen.log_odds(signals) > 0))

    def related(self, signals: Signals) -> Odds:
        """The log-odds that each pair is a duplicate or a conflict, from the cheap signals."""
        fitted = sum(share * forest.log_odds(signals) for forest, share in self._mix(signals))
        return np.asarray(self.adjustment(signals) + fitted)

    def adjustment(self, signals: Signals) -> Odds:
        """The operator's own. Lines of files lack some signals, which count as zero."""
        weighted = (weight * signals[name] for name, weight in self.weights.items() if name in signals)
        return np.asarray(self.bias + sum(weighted))

    def contributions(self, signals: Signals) -> dict[str, Odds]:
        """What each signal adds to `related`."""
        total = {
            name: np.asarray(weight * signals[name], dtype=float) for name, weight in self.weights.items()
        }
        for forest, share in self._mix(signals):
            for name, gain in forest.contributions(signals).items():
                total[name] = total.get(name, 0.0) + share * gain
        return total

    def _mix(self, signals: Signals) -> list[tuple[Forest, NDArray[np.float32]]]:
        known = scope_known(signals)
        mix = [(self.alone, 1 - known), (self.among, known)]
        return [(forest, share) for forest, share in mix if share.any()] or mix

    def dumps(self) -> str:
        data = {
            "format": FORMAT,
            "fitted_on": list(self.fitted_on),
            **{name: getattr(self, name).to_json() for name in _FORESTS},
            "second_look": self.second_look.to_json(),
            **{name: forest.to_json() for name, forest in self.lines._asdict().items()},
        }
        lines = (
            f"{json.dumps(name)}: {json.dumps(part, separators=(',', ':'))}" for name, part in data.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"


def load_judge(path: Path | None = None, tuned: Path | None = None) -> tuple[Judge, str]:
    """The judge in a file, or the shipped one, and a digest that changes whenever it does.

    `tuned`, if that file exists, holds `{"bias": b, "weights": {signal: w}}`; zeros change nothing.
    """
    path = path.expanduser() if path else SHIPPED
    reading = path
    try:
        texts = [path.read_text(encoding="utf-8-sig")]
        data = json.loads(texts[0])
        if path != SHIPPED and data["format"] == FORMAT and "clashing" not in data:
            texts.append(SHIPPED.read_text(encoding="utf-8"))  # it was fitted before lines had a judge
            data = {name: json.loads(texts[-1])[name] for name in LineForests._fields} | data
        judge = _from_json(data)
        if path != SHIPPED:
            shipped = load_judge()[0]
            _check_signals((n for part in _FORESTS for n in getattr(judge, part).signals), shipped.among)
            _check_signals((name for forest in judge.lines for name in forest.signals), *shipped.lines)
        if tuned and tuned.exists():
            reading = tuned
            texts.append(tuned.read_text(encoding="utf-8-sig"))
            judge = _adjusted(judge, json.loads(texts[-1]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else one_line(str(error), 160)
        hint = "remove that file" if reading is tuned else "unset models.judge, or run `librarian eval fit`"
        raise BadInput(f"{reading} cannot be used as a judge: {why}", hint=hint) from None
    return judge, digest(*texts)


def _from_json(data: Mapping[str, Any]) -> Judge:
    if data["format"] != FORMAT:
        raise ValueError("another release fitted it")
    return Judge(
        **{name: Forest.from_json(data[name]) for name in _FORESTS},  # type: ignore[arg-type]
        second_look=SecondLook.from_json(data["second_look"]),
        lines=LineForests(*(Forest.from_json(data[name]) for name in LineForests._fields)),
        fitted_on=tuple(data["fitted_on"]),
    )


def _adjusted(judge: Judge, data: Mapping[str, Any]) -> Judge:
    bias, weights = float(data["bias"]), {name: float(weight) for name, weight in data["weights"].items()}
    _check_signals(weights, load_judge()[0].among)
    if not np.isfinite([bias, *weights.values()]).all():
        raise ValueError("its weights are not finite")
    return replace(judge, bias=bias, weights=weights)


def _check_signals(names: Iterable[str], *shipped: Forest) -> None:
    """The shipped judge is fitted on every signal that there is."""
    if unknown := set(names).difference(*(forest.signals for forest in shipped)):
        raise ValueError(f"there is no signal '{min(unknown)}'")
