"""Finds a local model's files, in a folder or on Hugging Face."""

from pathlib import Path
from typing import Any, NamedTuple

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_extra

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
    if not (folder := Path(model).expanduser()).is_dir():
        return ModelFiles(*(_fetch(model, name, progress) for name in _NAMES))
    if absent := [name for name in _NAMES if not (folder / name).is_file()]:
        raise CannotGrade(f"the folder has no {absent[0]}")
    return ModelFiles(*(folder / name for name in _NAMES))


def _fetch(model: str, name: str, progress: bool) -> Path:
    """The hub's cache locks a file while it downloads and names it only when whole."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            options.update(desc=f"{model}: {name}", disable=not progress, leave=False)
            super().__init__(**options)

    return Path(hf_hub_download(model, name, tqdm_class=Bar))
