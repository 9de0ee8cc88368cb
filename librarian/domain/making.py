"""Makes frozen values quickly, for the few places that make a hundred thousand."""

from dataclasses import field, fields, make_dataclass
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


def quick(kind: type[Value]) -> type[Value]:
    """A stand-in for the constructor of a frozen dataclass with slots. What it makes is a `kind` like any.

    A frozen `__init__` makes a call for each field, so this fills an unfrozen twin, which then changes class.
    """

    def freeze(made: Any) -> None:
        made.__class__ = kind

    own = [(f.name, f.type, field(default=f.default, kw_only=f.kw_only)) for f in fields(cast(Any, kind))]
    return make_dataclass(kind.__name__, own, namespace={"__post_init__": freeze}, slots=True)
