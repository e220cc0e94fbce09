import pytest

from gta_grader.model import Checkpoint, Task
from gta_grader.model.published import RULES
from tests.suites.importers.samples import graded


def task_of(scoring, *parts):
    return Task(id="t", goal="Go.", scoring=scoring, checkpoints=parts)


def leaf(name, weight=1, **keys):
    return Checkpoint(id=name, requirement="It is so.", weight=weight, **keys)


def test_healthbench_clips_only_the_mean_and_scores_each_axis_that_can_earn():
    task = task_of("healthbench", leaf("1-accuracy", 5), leaf("2-accuracy", -9), leaf("3-tone", -1))
    bad, good = graded(task, [False, True, True]), graded(task, [True, False, False])
    assert (bad.score, bad.published) == (0, {"score": -2, "axis:accuracy": -1.8})
    assert RULES["healthbench"].of_run([bad.published, good.published]) == {"root_score": 0, "axis:accuracy": 0}
    assert RULES["healthbench"].of_run([bad.published, *[good.published] * 3])["root_score"] == 0.25


def test_devai_looks_one_level_up_where_we_look_all_the_way():
    task = task_of("devai", leaf("0"), leaf("1", needs=("0",)), leaf("2", needs=("1",)), leaf("3"))
    result = graded(task, [False, True, True, True])
    assert (result.score, result.published["score"]) == (2.5, 0.5)
    solved = graded(task_of("devai", leaf("0")), [True])
    assert RULES["devai"].of_run([result.published, solved.published]) == pytest.approx(
        {"leaf_sr": 60, "leaf_sr_independent": 80, "root_sr": 50}
    )


def test_devai_states_what_an_ungraded_leaf_cannot_change():
    result = graded(task_of("devai", leaf("0"), leaf("1", needs=("0",))), [False, None])
    assert result.published == {"score": 0, "requirements": 2, "met": None, "met_with_prerequisites": 0, "solved": 0}


def test_paperbench_code_only_drops_other_leaves_and_the_parents_left_empty():
    code, run = {"reference": "Code Development: x"}, {"reference": "Code Execution: x"}
    mixed = leaf("mixed", 3, checkpoints=(leaf("a", **code), leaf("b", 3, **run)))
    task = task_of("paperbench", mixed, leaf("runs", 4, checkpoints=(leaf("c", **run),)), leaf("d", **code))
    assert graded(task, [True, False, True, False]).published == {"score": 4.75 / 8, "code_only_score": 0.75}
    assert graded(task, [True, None, True, False]).published == {"score": None, "code_only_score": 0.75}


def test_gdpval_gives_a_mean_of_attempted_tasks_beside_that_of_all():
    attempted = graded(task_of("gdpval", leaf("a", 3), leaf("b"), leaf("c", -1)), [True, False, True]).published
    assert RULES["gdpval"].of_run([attempted, {"score": 0}]) == {"root_score": 0.25, "attempted_score": 0.5}


@pytest.mark.parametrize("scoring", ["checklist", "devai", "gdpval", "healthbench", "paperbench", "pinchbench"])
def test_an_ungraded_leaf_leaves_the_figures_open_unless_it_has_no_weight(scoring):
    task = task_of(scoring, leaf("a"), leaf("b"), leaf("aside", 0))
    known, unknown = graded(task, [True, True, None]).published, graded(task, [True, None, True]).published
    assert (known["score"], unknown["score"]) == (2 if scoring == "checklist" else 1, None)
    assert next(iter(RULES[scoring].of_run([known, unknown]).values())) is None
