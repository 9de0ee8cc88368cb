"""Settings: `config.toml` in the home, overridden by `LIBRARIAN_*` variables."""

import codecs
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from librarian.domain.errors import BadInput

Days = Annotated[float, Field(ge=1, allow_inf_nan=False)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class DreamSettings(_Section):
    hour: int = Field(3, ge=0, le=23)  # local time
    duplicates: Literal["apply", "ask"] = "apply"
    decay: Literal["apply", "ask"] = "apply"


class HalfLives(_Section):
    """In active days. Lessons have none: they never fade."""

    task: Days = 14
    discovery: Days = 30
    reference: Days = 90
    fact: Days = 180
    procedure: Days = 270
    preference: Days = 365


class ModelSettings(_Section):
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    nli: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"  # reads the doubtful pairs; or "off"
    nli_budget: int = Field(2_000, ge=0)  # pairs a night, the most doubtful first
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"  # for `recall --rerank`
    judge: Path | None = None  # a file from `librarian eval fit`, in place of the shipped judge

    @property
    def uses_nli(self) -> bool:
        return self.nli.strip().lower() not in ("", "off", "none", "false", "no", "0")


class ReasonerSettings(_Section):
    enabled: bool = False
    host: str = "http://127.0.0.1:11434"
    model: str = "qwen3:8b"
    allow_remote: bool = False
    timeout: float = Field(60, gt=0, allow_inf_nan=False)  # seconds for one pair
    budget: int = Field(200, ge=0)  # calls a night


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LIBRARIAN_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    dream: DreamSettings = DreamSettings()
    half_life: HalfLives = HalfLives()
    models: ModelSettings = ModelSettings()
    reasoner: ReasonerSettings = ReasonerSettings()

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
    named = os.environ.get("LIBRARIAN_HOME")
    return Path(named).expanduser() if named else platformdirs.user_data_path("dreaming-librarian")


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
        raise BadInput(f"{place}: {why}", hint="docs/settings.md lists every setting") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        values = tomllib.loads(raw.decode("utf-16" if wide else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"{path} cannot be read: {error}") from None
    # pydantic-settings would take a name like `_env_file` as an instruction to itself.
    for name in values.keys() - Settings.model_fields.keys():
        raise BadInput(
            f"{path}: {name}: there is no such setting", hint="docs/settings.md lists every setting"
        )
    return values
