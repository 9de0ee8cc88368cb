"""The home, and the settings that hooks need, without pydantic. `settings` takes these defaults from here."""

import codecs
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULTS: "dict[str, dict[str, Any]]" = {
    "half_life": {
        "task": 14.0,
        "discovery": 30.0,
        "reference": 90.0,
        "fact": 180.0,
        "procedure": 270.0,
        "preference": 365.0,
    },
    "models": {"embedder": "Xenova/all-MiniLM-L6-v2"},
    "hooks": {"seconds": 1.6, "start_chars": 6_000, "prompt_memories": 5},
    "discovery": {"enabled": True},
    "notify": {"desktop": True, "hook": True},
}
# The spellings that pydantic takes.
_YES, _NO = ("1", "on", "t", "true", "y", "yes"), ("0", "off", "f", "false", "n", "no")
_TRUTHS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


def home_folder() -> str:
    if named := os.environ.get("LIBRARIAN_HOME"):
        return os.path.expanduser(named)
    import platformdirs

    return platformdirs.user_data_dir("dreaming-librarian")


def config_text(home: str) -> str:
    try:
        with open(os.path.join(home, "config.toml"), "rb") as stream:
            raw = stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")


def is_configured(home: str) -> bool:
    """Whether a file or a variable may change any setting from its default."""
    names = {name.upper() for name in os.environ} - {"LIBRARIAN_HOME", "LIBRARIAN_NOW"}
    has_file = os.path.lexists(os.path.join(home, "config.toml"))
    return has_file or any(name.startswith("LIBRARIAN_") for name in names)


def database_url(home: str) -> "str | None":
    """Raises `ValueError` or `OSError` if the file that may name one cannot be read."""
    if url := os.environ.get("LIBRARIAN_DATABASE_URL"):
        return url
    if "database_url" not in (text := config_text(home)):
        return None
    import tomllib

    return str(tomllib.loads(text).get("database_url", "")) or None


def read_section(home: str, section: str) -> "dict[str, Any]":
    """Raises `ValueError` or `OSError` if one of its settings cannot be read."""
    written = {}
    if section in (text := config_text(home)):
        import tomllib

        written = tomllib.loads(text).get(section, {})
    values = {}
    least = 1 if section == "half_life" else 0
    for name, default in DEFAULTS[section].items():
        try:
            given = os.environ.get(f"LIBRARIAN_{section}__{name}".upper()) or written.get(name, default)
            value = _TRUTHS[str(given).lower()] if isinstance(default, bool) else type(default)(given)
            if not isinstance(value, str) and not least <= value < float("inf"):
                raise ValueError
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            raise ValueError(f"the setting {section}.{name} is not valid") from None
        values[name] = value
    return values
