"""Reads how a task on a live site ended, from a submission's `state.json` and `run.json`."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from gta_grader.evidence import limits
from gta_grader.model import CannotGrade, InputError
from gta_grader.model.webarena.addresses import variable_for
from gta_grader.model.webarena.state import Ending, SiteState
from gta_grader.suites.data_file import DataFile

_NOT_CAPTURED = 'there is no state.json with the final address, as in {"url": "…"}; `gta-grader run` captures it'


def read_ending(state: Path | None, run_info: Path | None, *, has_answer: bool) -> Ending:
    """Never raises, since only the checks that need a record mind what is wrong with it."""
    early_exit, found, fault = _early_exit(run_info), None, None
    try:
        if state and state.stat().st_size:
            found = SiteState.model_validate(_data_in(state))
        elif has_answer and not early_exit:  # The agent did its part, and whoever ran it kept too little.
            fault = _NOT_CAPTURED
    except ValidationError as error:
        first = error.errors()[0]
        fault = ": ".join(map(str, ("state.json", *first["loc"], first["msg"])))
    except (InputError, CannotGrade) as error:
        fault = str(error)
    return Ending(state=found, fault=fault, early_exit=early_exit, address_of=_address_in_variables)


def _early_exit(run_info: Path | None) -> str | None:
    with suppress(InputError, CannotGrade):  # The task's effort says that it cannot be read.
        if run_info and isinstance(info := _data_in(run_info), dict) and info.get("exit") not in (None, 0, "0", ""):
            return str(info["exit"])
    return None


def _data_in(path: Path) -> object:
    limits.check(path.stat().st_size, limits.TEXT_BYTES, f"bytes of {path.name}")
    return DataFile(path).data


def _address_in_variables(site: str) -> str | None:
    """WebArena's own instructions leave the scheme out. A login in the address must reach no result."""
    if not (url := (variable_for(site, os.environ) or "").strip().rstrip("/")):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
