"""Finds a model's files: in a folder, in the hub's cache, or by downloading them once."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from librarian.domain.errors import ModelUnavailable
from librarian.extras import has_torch, how_to_get_torch
from librarian.text.strings import one_line

_DECIDING = (".onnx", ".safetensors", ".bin", ".model", ".json")  # weights, vocabularies and settings
# The default models' commits, so that a new upload changes no verdict and no vector.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
_CONNECT_SECONDS = 3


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
    except ModelUnavailable:
        raise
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


def model_file(name: str, file: str, *others: str) -> Path:
    """One file of a model, in a copy that has the `others` too. The network is asked only if none has."""
    if folder := local_folder(name):
        return folder / file
    for snapshot in _snapshots(name):
        if all((snapshot / each).is_file() for each in (file, *others)):
            return snapshot / file
    from huggingface_hub import hf_hub_download

    _require_the_hub(name, file)
    paths = [hf_hub_download(name, each, revision=REVISIONS.get(name)) for each in (file, *others)]
    return Path(paths[0])


def _revisions(name: str) -> list[str]:
    """The pinned one first. Earlier releases downloaded `main`, and a store's vectors may come from it."""
    return [REVISIONS[name], "main"] if name in REVISIONS else ["main"]


def _snapshots(name: str) -> Iterator[Path]:
    """By the hub's documented layout, since importing its client takes as long as loading a small model."""
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    hub = f"{os.environ.get('HF_HOME', f'{caches}/huggingface')}/hub"
    hub = os.environ.get("HF_HUB_CACHE", os.environ.get("HUGGINGFACE_HUB_CACHE", hub))
    for revision in _revisions(name):
        with suppress(OSError, ValueError, RuntimeError):
            model = Path(os.path.expandvars(hub)).expanduser() / f"models--{name.replace('/', '--')}"
            commit = (model / "refs" / "main").read_text() if revision == "main" else revision
            yield model / "snapshots" / commit


def _require_the_hub(name: str, file: str) -> None:
    """Ask once before a download, which would go on trying for half a minute or more."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    patience: Any = (_CONNECT_SECONDS, constants.HF_HUB_ETAG_TIMEOUT)  # to connect, and then to answer
    try:
        get_hf_file_metadata(hf_hub_url(name, file, revision=REVISIONS.get(name)), timeout=patience)
    except HfHubHTTPError as error:
        if error.response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:  # the download explains the rest
            raise


def file_digests(name: str) -> dict[str, str]:
    """Of the model's files that this machine has, by their paths in the model. It downloads nothing."""
    try:
        if not (folder := local_folder(name) or next(filter(Path.is_dir, _snapshots(name)), None)):
            return {}
        files = (path for path in folder.rglob("*") if path.suffix in _DECIDING and path.is_file())
        return {path.relative_to(folder).as_posix(): _digest(path, path.stat().st_mtime_ns) for path in files}
    except (OSError, ValueError):  # loading it will say what is wrong
        return {}


@lru_cache(256)
def _digest(path: Path, _changed_at: int) -> str:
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
    if not has_torch():
        raise ModelUnavailable(how_to_get_torch(f"the model '{name}'"))
    import sentence_transformers

    load = getattr(sentence_transformers, kind)
    if folder:
        return load(str(folder), device="cpu", local_files_only=True)
    for revision in _revisions(name):
        with suppress(OSError, ValueError):
            return load(name, device="cpu", revision=revision, local_files_only=True)
    _require_the_hub(name, "config.json")
    return load(name, device="cpu", revision=REVISIONS.get(name))
