"""Finds a local model's files, in a folder or on Hugging Face."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_extra
from gta_grader.runtime.scratch import cache_folder

_NAMES = ("config.json", "tokenizer.json", "model.safetensors")


class ModelFiles(NamedTuple):
    config: Path
    tokenizer: Path
    weights: Path


def require_local_models(purpose: str) -> None:
    for module in ("huggingface_hub", "numpy", "safetensors", "threadpoolctl", "tokenizers"):
        require_extra("embedded", module, purpose)


def identity(model: str) -> str:
    """Tells one model from another without loading it. A folder's files may be replaced under the same name."""
    files = [file.stat() for name in _NAMES if (file := Path(model).expanduser() / name).is_file()]
    return repr((model, [(file.st_size, file.st_mtime_ns) for file in files]))


def model_files(model: str, progress: bool) -> ModelFiles:
    return ModelFiles(*fetch_files(model, _NAMES, progress))


def fetch_files(model: str, names: Sequence[str], progress: bool) -> list[Path]:
    if not (folder := Path(model).expanduser()).is_dir():
        return [_fetch(model, name, progress) for name in names]
    if absent := [name for name in names if not (folder / name).is_file()]:
        raise CannotGrade(f"the folder has no {absent[0]}")
    return [folder / name for name in names]


def _fetch(model: str, name: str, progress: bool) -> Path:
    """The hub's cache names a file only when it has its full size, but never looks at its content."""
    from huggingface_hub import try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str) and _keep_if_sound(Path(cached)):
        return Path(cached)
    if not _keep_if_sound(path := _download(model, name, progress)):
        raise CannotGrade(f"{name} arrived damaged")
    return path


def _download(model: str, name: str, progress: bool) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            options.update(desc=f"{model}: {name}", disable=not progress, leave=False)
            super().__init__(**options)

    return Path(hf_hub_download(model, name, tqdm_class=Bar))


def _keep_if_sound(path: Path) -> bool:
    """A cached file is a link to a blob that is named by its hash: SHA-256 if it is large, else Git's own."""
    stated = path.readlink().name if path.is_symlink() else ""
    if not re.fullmatch(r"[\da-f]{40}|[\da-f]{64}", stated):
        return True
    status, passed = path.stat(), cache_folder("sound-models")
    # Hashing a model takes longer than loading it.
    mark = passed and passed / f"{stated}-{status.st_size}-{status.st_mtime_ns}"
    if mark and mark.exists():
        return True
    start = hashlib.sha256() if len(stated) == 64 else hashlib.sha1(b"blob %d\0" % status.st_size)
    with path.open("rb") as file:
        is_sound = hashlib.file_digest(file, lambda: start).hexdigest() == stated
    if not is_sound:
        path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    elif mark:
        with suppress(OSError):
            mark.touch()
    return is_sound
