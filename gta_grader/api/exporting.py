"""`export`: a finished grading in the format of another tool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import TextIOWrapper
from os import PathLike as OsPath
from pathlib import Path
from typing import TextIO

from gta_grader.api.common import PathLike
from gta_grader.api.results import Results
from gta_grader.grading.out_folder import OutFolder, replacing
from gta_grader.model import InputError
from gta_grader.model.results import Summary
from gta_grader.reports.exports.gta import write_gta
from gta_grader.reports.exports.junit import write_junit
from gta_grader.reports.exports.markdown import write_markdown
from gta_grader.reports.exports.ranking import write_ranking
from gta_grader.reports.exports.rows import LAYOUTS
from gta_grader.reports.exports.sheet import write_sheet

_FORMATS = {".csv": "csv", ".md": "markdown", ".xml": "junit", ".json": "gta"}
_WRITERS = {"markdown": write_markdown, "junit": write_junit, "gta": write_gta}


@dataclass(frozen=True, slots=True)
class Export:
    # None for a stream.
    file: Path | None
    format: str
    warnings: list[str]


def export(
    out: PathLike | Results,
    to: PathLike | TextIO,
    *,
    format: str | None = None,
    run: str | None = None,
    trial: int | None = None,
    rows: str = "run",
    decimal_comma: bool = False,
) -> Export:
    """Writes csv, markdown, junit or gta to a file, whose suffix may give the format, or to a stream.

    `run` keeps one run, and `trial` one for gta. `rows` (run, task or checkpoint) and `decimal_comma` shape a CSV.
    """
    target = Path(to).expanduser() if isinstance(to, str | OsPath) else to
    path = target if isinstance(target, Path) else None
    format = _choose_format(format, path)
    if format != "csv" and (rows != "run" or decimal_comma):
        raise InputError("--rows and --decimal-comma are for --format csv")
    if rows not in ("run", *LAYOUTS):
        raise InputError(f"--rows is run, task or checkpoint, not {rows!r}")
    results = out if isinstance(out, Results) else Results(out)
    summary = _narrowed(results.summary, format, run, trial)
    chosen = (one for one in results if one.run in summary.runs and trial in (None, one.trial))
    with _opened(target, OutFolder(results.out)) as file:
        if format != "csv":
            warnings = _WRITERS[format](file, summary, chosen)
        elif layout := LAYOUTS.get(rows):
            warnings = write_sheet(file, layout.columns, layout.rows(chosen), decimal_comma)
        else:
            warnings = write_ranking(file, summary, chosen, decimal_comma)
    return Export(path, format, warnings)


def _choose_format(given: str | None, path: Path | None) -> str:
    found = given or (_FORMATS.get(path.suffix.lower()) if path else None)
    if found is None or found not in _FORMATS.values():
        known = ", ".join(f"{name} ({suffix})" for suffix, name in _FORMATS.items())
        raise InputError(f"give --format, or a file whose suffix says it: {known}")
    return found


def _narrowed(summary: Summary, format: str, run: str | None, trial: int | None) -> Summary:
    names = ", ".join(list(summary.runs)[:10])
    if not summary.runs:
        raise InputError("a dry run has no results to export")
    if run is not None:
        if run not in summary.runs:
            raise InputError(f"no run is named {run!r}; there are: {names}")
        # The causes are counted over all runs.
        ungraded = summary.ungraded if len(summary.runs) == 1 else {}
        summary = replace(summary, runs={run: summary.runs[run]}, ungraded=ungraded)
    if format != "gta":
        if trial is not None:
            raise InputError("--trial is for --format gta; the others hold every trial")
        return summary
    if len(summary.runs) > 1:
        raise InputError(f"GTA's format holds one run; choose it with --run: {names}")
    (trials,) = (one.trials for one in summary.runs.values())
    if not (trials == 1 if trial is None else 1 <= trial <= trials):
        raise InputError(f"GTA's format holds one trial; choose it with --trial, from 1 to {trials}")
    return summary


@contextmanager
def _opened(target: Path | TextIO, out: OutFolder) -> Iterator[TextIO]:
    if not isinstance(target, Path):
        yield target
        return
    if target.resolve() in {part.resolve() for part in out.parts()}:
        raise InputError(f"{target}: is part of the grading; choose another name")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # A pipe or a device, such as /dev/stdout, cannot be replaced.
        is_special = target.is_symlink() or (target.exists() and not target.is_file())
        with (
            target.open("wb") if is_special else replacing(target) as raw,
            TextIOWrapper(raw, "utf-8", newline="") as file,
        ):
            yield file
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}") from error
