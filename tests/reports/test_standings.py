import pytest

from gta_grader.model import Bounds
from gta_grader.model.flags import NOTHING_TO_SCORE
from gta_grader.model.results import RunSummary, Summary
from gta_grader.reports import closing_table
from gta_grader.reports.standings import standings


def run(low, high=None, **more):
    bounds = Bounds(low, low if high is None else high)
    figures = {"metrics": {"root_score": bounds.value}, "bounds": {"root_score": bounds}}
    return RunSummary(tasks=10, missing=0, incomplete=0, trials=1, **figures, **more)


def places(**runs):
    return " ".join(f"{one.name}{'=' * one.is_tied}{one.rank}" for one in standings(Summary(runs=runs)))


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ({"a": run(5), "b": run(5.01), "c": run(0), "d": run(10)}, "d1 b2 a3 c4"),
        ({"b": run(7 + 1e-12), "a": run(7), "c": run(6)}, "a=1 b=1 c3"),
        ({"a": run(6, 7), "b": run(8), "c": run(5)}, "b1 a2 c3"),
        ({"a": run(6, 8), "b": run(8), "c": run(5)}, "b=1 a=1 c3"),
        ({"a": run(3, 9), "b": run(8), "c": run(5), "d": run(2)}, "b=1 c=1 a=1 d4"),
        ({}, ""),
    ],
)
def test_a_run_ranks_higher_only_if_it_is_certain_to_score_higher(runs, expected):
    assert places(**runs) == expected


def test_tasks_left_out_of_one_run_alone_cannot_lift_it():
    skipped = {"flags": {NOTHING_TO_SCORE: 5}}
    assert places(a=run(9, **skipped), b=run(8)) == "b=1 a=1"
    assert places(a=run(9, **skipped), b=run(8, **skipped)) == "a1 b2"


def test_the_closing_table_shows_intervals_and_ranks():
    runs = {
        "c": run(2),
        "a": run(6, 8, intervals={"root_score": (4.5, 9)}),
        "b": run(7, intervals={"root_score": (5, 8)}),
    }
    assert closing_table(Summary(runs=runs)).splitlines() == [
        "Run  Tasks  Missing  Incomplete    Root Score  95% interval  Rank",
        "b       10        0           0          7.00  5.00 to 8.00    =1",
        "a       10        0           0  6.00 to 8.00  4.50 to 9.00    =1",
        "c       10        0           0          2.00             -     3",
    ]
