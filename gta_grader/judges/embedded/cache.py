"""Fetches and converts the model once, into the user's cache folder."""

import os
import re
import shutil
from pathlib import Path

from gta_grader.model import CannotGrade
from gta_grader.runtime.store import key_of

# Raise this when the converter's output changes.
_FORMAT = "1"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def identity(model: str) -> str:
    """Tells one model from another without loading it. A folder's files may be replaced under the same name."""
    files = [file.stat() for name in _FILES if (file := Path(model).expanduser() / name).is_file()]
    return key_of(_FORMAT, model, *(f"{file.st_size} {file.st_mtime_ns}" for file in files)).hex()


def converted(model: str, progress: bool) -> Path:
    """The folder of the converted model. It appears by one rename, so if it is there it is whole."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gta-grader" / "models"
    folder = root / f"{re.sub(r'[^A-Za-z0-9]+', '-', Path(model).name)}-{identity(model)[:12]}"
    if folder.is_dir():
        return folder

    from filelock import FileLock

    from gta_grader.judges.embedded.convert import convert

    root.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            source = _source(model, progress)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            convert(source, partial)
            partial.rename(folder)
    return folder


def _source(model: str, progress: bool) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        if absent := [name for name in _FILES if not (folder / name).is_file()]:
            raise CannotGrade(f"the folder has no {absent[0]}")
        return folder

    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=list(_FILES)))
