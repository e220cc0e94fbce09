"""`calibrate`: how often the judge of a finished grading agrees with the user's labels."""

from pathlib import Path

from gta_grader.api.common import PathLike
from gta_grader.grading import OutFolder
from gta_grader.reports.calibration import Calibration, calibrate_results
from gta_grader.reports.labels import read_labels


def calibrate(out: PathLike, labels: PathLike) -> Calibration:
    """`labels` is JSONL or CSV with `task`, `checkpoint` and `label`, and `run` and `trial` where there are several."""
    folder = OutFolder(Path(out))
    return calibrate_results(folder.read_summary(), folder.read_results(), read_labels(Path(labels)))
