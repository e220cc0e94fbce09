"""Grades the deliverables of AI agents against trees of checkpoints."""

from importlib import import_module
from typing import TYPE_CHECKING

from gta_grader.model.version import VERSION

if TYPE_CHECKING:
    from gta_grader.api.calibrating import calibrate as calibrate
    from gta_grader.api.comparing import compare as compare
    from gta_grader.api.converting import convert as convert
    from gta_grader.api.exporting import export as export
    from gta_grader.api.grading import agrade as agrade
    from gta_grader.api.grading import grade as grade
    from gta_grader.api.linting import lint as lint
    from gta_grader.api.planning import aplan as aplan
    from gta_grader.api.planning import plan as plan
    from gta_grader.api.reading import read as read
    from gta_grader.api.reporting import report as report
    from gta_grader.api.results import Results as Results
    from gta_grader.api.running import afeedback as afeedback
    from gta_grader.api.running import arun as arun
    from gta_grader.api.running import feedback as feedback
    from gta_grader.api.running import run as run
    from gta_grader.api.starting import init as init
    from gta_grader.api.tracing import trace as trace
    from gta_grader.harnesses.agent import CannotRun as CannotRun
    from gta_grader.harnesses.agent import Turn as Turn
    from gta_grader.model import InputError as InputError
    from gta_grader.runtime.endpoint import Endpoint as Endpoint

__version__ = VERSION

# Each is imported on first use, so that `--help` loads none.
_HOMES = {
    "CannotRun": "harnesses.agent",
    "Endpoint": "runtime.endpoint",
    "InputError": "model",
    "Results": "api.results",
    "Turn": "harnesses.agent",
    "afeedback": "api.running",
    "agrade": "api.grading",
    "aplan": "api.planning",
    "arun": "api.running",
    "calibrate": "api.calibrating",
    "compare": "api.comparing",
    "convert": "api.converting",
    "export": "api.exporting",
    "feedback": "api.running",
    "grade": "api.grading",
    "init": "api.starting",
    "lint": "api.linting",
    "plan": "api.planning",
    "read": "api.reading",
    "report": "api.reporting",
    "run": "api.running",
    "trace": "api.tracing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
