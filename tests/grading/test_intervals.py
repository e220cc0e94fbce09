from pathlib import Path
from random import Random

import pytest

from gta_grader.grading.metrics import RunTally
from gta_grader.grading.outcome import task_result
from gta_grader.model import Checkpoint, Run, Task, Verdict, flags
from gta_grader.model.results import Flag
from gta_grader.model.trace import CallCounts, Effort


def graded(name, *scores, tags=(), found=(), calls=None):
    leaves = tuple(Checkpoint(id=f"c{place}", requirement="Done.") for place in range(len(scores)))
    task = Task(id=str(name), goal="Do it.", tags=tags, checkpoints=leaves)
    verdicts = {leaf.id: Verdict(score=score) for leaf, score in zip(leaves, scores, strict=True)}
    result = task_result(task, verdicts, found, 7, run="r", trial=1)
    result.effort = Effort(calls=calls) if calls else None
    return task, result


def summary(results, trials=1):
    tally = RunTally([Run("r", trial + 1, Path("r"), None) for trial in range(trials)])
    for task, result in results:
        tally.add(task, result)
    return tally.summary()


FIVE_OF_20 = pytest.approx((11.19, 46.87), abs=0.005)


def test_neither_trials_nor_leaves_nor_calls_count_as_more_tasks():
    calls = {True: CallCounts(ok=9), False: CallCounts(error=9, unknown=3)}
    tasks = [graded(task, *[10 * (task < 5)] * 6, calls=calls[task < 5]) for task in range(20)]
    found = summary(tasks * 3, trials=3)
    assert found.tasks == 20
    assert found.intervals == {
        "root_score": pytest.approx((1.119, 4.687), abs=0.0005),
        **dict.fromkeys(("root_sr", "leaf_sr", "tool_sr"), FIVE_OF_20),
    }


def test_each_tag_has_the_interval_of_its_own_tasks():
    tagged = [graded(task, 10 * (task < 5), tags=("Logic",)) for task in range(20)]
    found = summary([graded("x", 10, tags=("alone",)), *tagged, graded("y", 10)])
    assert found.by_tag["Logic"].intervals["root_sr"] == found.intervals["l_sr"] == FIVE_OF_20
    assert found.by_tag["alone"].intervals == {}
    assert "l_sr" not in found.by_tag["alone"].metrics


def test_a_task_that_is_left_out_counts_in_no_interval():
    left_out = graded("x", 0, found=(Flag(flags.NOTHING_TO_SCORE, None, ""),))
    assert (
        summary([left_out, *(graded(task, 10 * (task < 5)) for task in range(20))]).intervals["root_sr"] == FIVE_OF_20
    )
    assert (summary([left_out]).bounds, summary([left_out]).intervals) == ({"root_score": (0, 10)}, {})


def test_the_order_in_which_tasks_finish_changes_nothing():
    rng = Random(0)
    scores = [None, *(rng.uniform(0, 10) for _ in range(50))]
    results = [graded(task, *rng.choices(scores, k=3), tags=(str(task % 3),)) for task in range(40) for _ in range(3)]
    first = summary(results, trials=3)
    assert first.intervals["root_score"][0] < first.bounds["root_score"][0] < first.bounds["root_score"][1]
    assert all(summary(rng.sample(results, len(results)), trials=3) == first for _ in range(5))
