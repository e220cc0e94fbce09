"""Opens the runs of a grading, whether `run` made them or not."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gta_grader.harnesses import kept
from gta_grader.model import InputError, Run
from gta_grader.suites import Suite, open_runs

# Each path with its name, if it was given one.
Specs = Sequence[tuple[str | None, Path]]


def open_all(specs: Specs, suite: Suite, submissions: bool) -> list[Run]:
    """A folder that `run` made holds all its trials and rounds, and knows which tasks were not run."""
    ours = [] if submissions else [spec for spec in specs if kept.is_kept(spec[1])]
    others = [spec for spec in specs if spec not in ours]
    runs = open_runs(others, suite.tasks, suite.warnings, submissions=submissions) if others or not ours else []
    for given_name, path in ours:
        name = given_name or path.resolve().name
        if not (trials := kept.open_kept(name, path, suite.tasks)):
            raise InputError(f"{path}: matches no task; it was run on other rubrics")
        if (earlier := sum(run.name == name for run in runs)) and not given_name:
            suite.warnings.append(f"{path}: counts as further trials of {name!r}; write NAME=PATH to keep runs apart")
        runs += [replace(run, trial=run.trial + earlier) for run in trials]
    return runs
