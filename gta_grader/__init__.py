"""Grades the deliverables of AI agents against trees of checkpoints."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gta_grader.api.calibrating import calibrate
    from gta_grader.api.grading import Results, agrade, grade
    from gta_grader.api.reading import read
    from gta_grader.model import InputError
    from gta_grader.runtime.endpoint import Endpoint

__version__ = "0.1.0"
__all__ = ["Endpoint", "InputError", "Results", "agrade", "calibrate", "grade", "read"]

_HOMES = {
    "Endpoint": "runtime.endpoint",
    "InputError": "model",
    "Results": "api.grading",
    "agrade": "api.grading",
    "calibrate": "api.calibrating",
    "grade": "api.grading",
    "read": "api.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
