"""Optional parts, and the one line that says how to install each."""

import shutil
from functools import cache
from importlib.util import find_spec

from gta_grader.model import CannotGrade


@cache
def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def require_extra(extra: str, module: str, purpose: str) -> None:
    if not is_installed(module):
        raise CannotGrade(f'{purpose} needs the "{extra}" extra: pip install ".[{extra}]" in the gta-grader checkout')


def require_program(program: str, package: str, purpose: str) -> str:
    """The program's full path. `package` is its name in Debian and Ubuntu."""
    if found := shutil.which(program):
        return found
    raise CannotGrade(f"{purpose} needs {program} on PATH: apt-get install {package}")
