"""The spellings by which a file or symbol may be asked for."""

import re

_LONGEST = 300
_DECORATION = re.compile(r"^\./|(?:/|\(\)|:\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_SEPARATOR = re.compile(r"/|\\|::|->|#")
# After a dot, one of these ends a file's name. Anything else is a member of what stands before it.
_EXTENSIONS = frozenset(
    """bash c cc cfg cjs conf cpp cs css csv dart ex exs go gradle h hpp html ini java js json jsonl jsx kt
    kts lock lua md mdc mdx mjs mod php png proto py pyi rb rs rst scala scss sh sql svelte svg swift tf toml
    ts tsx txt vue xml yaml yml""".split()  # noqa: SIM905
)


def plain_name(name: str) -> str:
    """Without what only decorates it: backticks, `./`, a folder's slash, `()` or a line number."""
    return _DECORATION.sub("", name.strip().strip("`"))


def spellings(name: str) -> list[str]:
    """The name, and then its endings: `src/app/main.py` is also `app/main.py` and `main.py`."""
    if not (name := plain_name(name)) or len(name) > _LONGEST:
        return []
    endings = [name, *(name[separator.end() :] for separator in _SEPARATOR.finditer(name))]
    parts = endings[-1].split(".")
    is_path = endings[-1] != name and name.removesuffix(endings[-1]).endswith("/")
    if parts[0] and parts[-1].lower() not in _EXTENSIONS and not is_path:
        endings += [".".join(parts[start:]) for start in range(1, len(parts))]
    return [ending for ending in endings if ending]
