"""Settings: `config.toml` in the home, overridden by `LIBRARIAN_*` variables."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from librarian.domain.change import DREAM_ACTOR, FILE_ACTOR
from librarian.domain.errors import BadInput
from librarian.extras import has_torch
from librarian.limits import MAX_NAME_CHARS
from librarian.plain_settings import DEFAULTS, config_text, home_folder

Days = Annotated[float, Field(ge=1, allow_inf_nan=False)]

_HOOKS = DEFAULTS["hooks"]
_HINT = "docs/reference/settings.md lists every setting"


def _a_persons_name(given: str) -> str:
    if not (name := given.strip()).isprintable() or len(name) > MAX_NAME_CHARS:
        raise ValueError(f"a name is one line of at most {MAX_NAME_CHARS} printable characters")
    if name.lower() in (DREAM_ACTOR, FILE_ACTOR):
        raise ValueError(f"the log keeps the name '{name}' for changes that nobody asked for")
    return name


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class DreamSettings(_Section):
    hour: int = Field(default=3, ge=0, le=23)  # local time
    duplicates: Literal["apply", "ask"] = "apply"
    decay: Literal["apply", "ask"] = "apply"


class HalfLives(_Section):
    """In active days. Lessons have none: they never fade."""

    task: Days = DEFAULTS["half_life"]["task"]
    discovery: Days = DEFAULTS["half_life"]["discovery"]
    reference: Days = DEFAULTS["half_life"]["reference"]
    fact: Days = DEFAULTS["half_life"]["fact"]
    procedure: Days = DEFAULTS["half_life"]["procedure"]
    preference: Days = DEFAULTS["half_life"]["preference"]


class ModelSettings(_Section):
    embedder: str = DEFAULTS["models"]["embedder"]
    nli: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"  # reads the doubtful pairs; or "off"
    nli_budget: int = Field(default=2_000, ge=0)  # pairs a night, the most doubtful first
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"  # for `recall --rerank`
    judge: Path | None = None  # a file from `librarian eval fit`, in place of the shipped judge

    @property
    def uses_nli(self) -> bool:
        """Unless somebody has named it, the model is used only where torch is installed."""
        is_on = self.nli.strip().lower() not in ("", "off", "none", "false", "no", "0")
        return is_on and ("nli" in self.model_fields_set or has_torch())


class ReasonerSettings(_Section):
    enabled: bool = False
    host: str = "http://127.0.0.1:11434"
    model: str = "qwen3:8b"
    allow_remote: bool = False
    timeout: float = Field(default=60, gt=0, allow_inf_nan=False)  # seconds for one pair
    budget: int = Field(default=200, ge=0)  # calls a night


class McpSettings(_Section):
    may_resolve: bool = False  # whether `--tools all` also offers accept and reject


class HookSettings(_Section):
    seconds: float = Field(default=_HOOKS["seconds"], ge=0.5, le=60)  # then a hook gives what it has
    start_chars: int = Field(default=_HOOKS["start_chars"], ge=0, le=10_000)  # Claude Code takes no more
    prompt_memories: int = Field(default=_HOOKS["prompt_memories"], ge=0, le=20)


class DiscoverySettings(_Section):
    enabled: bool = DEFAULTS["discovery"]["enabled"]  # off: hooks observe nothing, and dreams propose nothing
    nightly: int = Field(default=5, ge=0, le=100)  # proposed memories


class NotifySettings(_Section):
    desktop: bool = DEFAULTS["notify"]["desktop"]  # a notification after a scheduled dream
    hook: bool = DEFAULTS["notify"]["hook"]  # a line in the agent's terminal, at a session's start


class ServerSettings(_Section):
    host: str = "127.0.0.1"  # any but a loopback address needs `allowed_hosts`
    allowed_hosts: tuple[str, ...] = ()  # the names that clients use, besides localhost
    requests_per_minute: int = Field(default=30_000, ge=1)  # for each token
    body_mb: int = Field(default=16, ge=1)
    streams: int = Field(default=64, ge=0)  # of events, open at once


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LIBRARIAN_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    actor: Annotated[str, AfterValidator(_a_persons_name)] = ""  # in the log; by default, the login name
    database_url: SecretStr | None = None  # of PostgreSQL; without it, the store is a file in the home
    dream: DreamSettings = DreamSettings()
    half_life: HalfLives = HalfLives()
    mcp: McpSettings = McpSettings()
    models: ModelSettings = ModelSettings()
    reasoner: ReasonerSettings = ReasonerSettings()
    hooks: HookSettings = HookSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    notify: NotifySettings = NotifySettings()
    server: ServerSettings = ServerSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The file's values arrive as arguments, and the environment outranks them."""
        return env_settings, init_settings

    @classmethod
    def defaults(cls) -> "Settings":
        """The shipped settings, whatever the environment says."""
        return cls.model_construct()


def default_home() -> Path:
    return Path(home_folder())


def load_settings(home: Path) -> Settings:
    path = home / "config.toml"
    try:
        return Settings(**_read_toml(path))
    except SettingsError as error:
        raise BadInput(f"a LIBRARIAN_* variable cannot be read: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = [str(part) for part in problem["loc"]]
        variable = "LIBRARIAN_" + "__".join(name).upper()
        place = variable if variable in os.environ else f"{path}: {'.'.join(name)}"
        why = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"].lower()
        why = why.removeprefix("value error, ")
        raise BadInput(f"{place}: {why}", hint=_HINT) from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(config_text(str(path.parent)))
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"{path} cannot be read: {error}") from None
    # pydantic-settings would take a name like `_env_file` as an instruction to itself.
    if unknown := values.keys() - Settings.model_fields.keys():
        raise BadInput(f"{path}: {min(unknown)}: there is no such setting", hint=_HINT)
    return values
