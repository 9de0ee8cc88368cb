"""The public Python API. Every front end calls it, and holds no logic of its own.

`public.py` lists its names. They are imported at first use, since `check` needs none of the store.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from librarian.library.public import *  # noqa: F403
else:

    def __getattr__(name):
        # `from librarian.library import queue` asks here before it imports that module.
        if name.isidentifier() and not find_spec(f"{__name__}.{name}"):
            everything = vars(import_module(f"{__name__}.public"))
            public = {key: value for key, value in everything.items() if not key.startswith("_")}
            if name == "__all__":
                return sorted(public)
            if name in public:
                return public[name]
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__")})
