"""Finds a model's files: in a folder, in the hub's cache, or by downloading them once."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from librarian.domain.errors import ModelUnavailable
from librarian.domain.text import one_line

_DECIDING = (".onnx", ".safetensors", ".bin", ".model", ".json")  # weights, vocabularies and settings


@contextmanager
def loading(name: str, setting: str) -> Iterator[None]:
    """Keep the model libraries quiet, and turn whatever they raise into one clear error."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reports to its maker by default
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    try:
        yield
    except Exception as error:  # the hub, ONNX and torch share no base class
        raise ModelUnavailable(
            f"the model '{name}' cannot be loaded: {one_line(str(error), 160) or type(error).__name__}",
            hint=f"its first use needs the network; or set {setting} to a folder that holds the model",
        ) from error


def local_folder(name: str) -> Path | None:
    """The folder that `name` names, if it is a path rather than a name on the hub."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if name.startswith(("/", "~", ".")):
        raise FileNotFoundError("there is no such folder")
    return None


def model_file(name: str, file: str) -> Path:
    """One file of a model. The network is asked only for what the cache lacks."""
    if folder := local_folder(name):
        return folder / file
    if found := _in_the_cache(name, file):
        return found
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))


def _in_the_cache(name: str, file: str) -> Path | None:
    """By the hub's documented layout, since importing its client takes as long as loading a small model."""
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    hub = f"{os.environ.get('HF_HOME', f'{caches}/huggingface')}/hub"
    hub = os.environ.get("HF_HUB_CACHE", os.environ.get("HUGGINGFACE_HUB_CACHE", hub))
    with suppress(OSError, ValueError, RuntimeError):
        model = Path(hub).expanduser() / f"models--{name.replace('/', '--')}"
        path = model / "snapshots" / (model / "refs" / "main").read_text() / file
        return path if path.is_file() else None
    return None


def file_digests(name: str) -> dict[str, str]:
    """Of the model's files that this machine has, by their paths in the model. It downloads nothing."""
    from huggingface_hub import try_to_load_from_cache

    try:
        if not (folder := local_folder(name)):
            cached = (try_to_load_from_cache(name, file) for file in ("config.json", "tokenizer.json"))
            folder = next((Path(path).parent for path in cached if isinstance(path, str)), None)
        return (
            {
                path.relative_to(folder).as_posix(): _file_digest(path, path.stat().st_mtime_ns)
                for path in folder.rglob("*")
                if path.suffix in _DECIDING and path.is_file()
            }
            if folder
            else {}
        )
    except (OSError, ValueError):  # loading it will say what is wrong
        return {}


@lru_cache(256)
def _file_digest(path: Path, _changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def onnx_session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # One short text a call is too little work to share between threads.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def sentence_transformers_model(kind: str, name: str) -> Any:
    """A `SentenceTransformer` or a `CrossEncoder`, from the cache if it is there."""
    folder = local_folder(name)
    import sentence_transformers

    load = getattr(sentence_transformers, kind)
    try:
        return load(str(folder or name), device="cpu", local_files_only=True)
    except (OSError, ValueError):
        if folder:
            raise
        return load(name, device="cpu")
