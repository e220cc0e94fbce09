import json
from dataclasses import replace
from pathlib import Path

import pytest

from gta_grader.api.converting import convert
from gta_grader.model.published import RULES
from gta_grader.suites import load_rubrics
from tests.suites.importers.samples import graded


def read(path):
    return json.loads(path.read_text())


def leaves_of(node):
    return [leaf for child in node["sub_tasks"] for leaf in leaves_of(child)] or [node]


def test_paperbench_rolls_up_to_its_stored_scores(shared):
    folder = shared / "corpus/paperbench"
    for name, expected in read(folder / "expected.json").items():
        (task,) = load_rubrics([folder / name]).tasks.values()
        leaves = leaves_of(read(folder / name))
        result = graded(task, [leaf.get("score", index % 2 == 0) for index, leaf in enumerate(leaves)])
        score = expected.get("root_score") or expected["root_score_if_alternate_leaves_pass"]
        assert task.id == name.split("/")[1]
        assert (result.score / 10, result.published["score"]) == pytest.approx((score, score))
        if "code_only_score" in expected:
            assert result.published["code_only_score"] == pytest.approx(expected["code_only_score"])


@pytest.mark.parametrize(
    ("judge", "place"), [("human", "human_as_a_judge"), ("agent_judge", "agent_as_a_judge/gray_box")]
)
def test_devai_verdicts_give_its_rates_and_ours(shared, judge, place):
    folder = shared / "corpus/devai"
    names = load_rubrics([folder / "instances"]).tasks.keys()
    for agent, totals in read(folder / "expected.json")["totals"].items():
        # The graded copies are the rubrics here, since those of one task have a requirement more than its instance.
        tasks = load_rubrics([folder / "judgment" / agent / place]).tasks
        assert tasks.keys() == names
        files = {name: read(folder / "judgment" / agent / place / f"{name}.json")["requirements"] for name in tasks}
        results = [graded(task, [one["satisfied"] for one in files[name]]) for name, task in tasks.items()]
        expected = totals[judge]
        assert sum(leaf.passed for one in results for leaf in one.checkpoints) == expected["met_with_all_ancestors"]
        assert RULES["devai"].of_run([one.published for one in results]) == pytest.approx(
            {
                "leaf_sr": 100 * expected["met_with_direct_prerequisites"] / expected["requirements"],
                "leaf_sr_independent": 100 * expected["met"] / expected["requirements"],
                "root_sr": 100 * expected["solved"] / len(tasks),
            }
        )


def test_healthbench_patterns_give_its_scores(shared):
    tasks = load_rubrics([shared / "corpus/healthbench"]).tasks
    for case in read(shared / "corpus/healthbench/expected.json")["cases"].values():
        figures = [graded(tasks[name], one["criteria_met"]).published for name, one in case["examples"].items()]
        assert [one["score"] for one in figures] == pytest.approx([one["score"] for one in case["examples"].values()])
        assert RULES["healthbench"].of_run(figures)["root_score"] == pytest.approx(case["benchmark_score"])


def test_gdpval_keeps_every_item_and_its_points(shared):
    tasks = load_rubrics([shared / "corpus/gdpval"]).tasks
    expected = read(shared / "corpus/gdpval/expected.json")["per_task"]
    assert tasks.keys() == expected.keys()
    for name, task in tasks.items():
        points = sum(leaf.weight for leaf in task.checkpoints if leaf.weight > 0)
        assert (len(task.checkpoints), points) == (expected[name]["items"], expected[name]["positive_points"])


def test_pinchbench_keeps_its_weights(shared):
    email, blog = load_rubrics([shared / "peers/samples/pinchbench"]).tasks.values()
    assert [(leaf.weight, leaf.requirement.count("\nScore ")) for leaf in email.checkpoints] == [
        (weight, 5) for weight in (30, 25, 20, 15, 10)
    ]
    assert ([leaf.weight for leaf in blog.checkpoints], blog.inputs) == ([25, 35, 25, 15], ("ai_blog.txt",))
    assert "---" not in blog.goal


@pytest.mark.parametrize(
    "source", ["corpus/gdpval", "corpus/paperbench", "corpus/devai", "corpus/healthbench", "peers/samples/pinchbench"]
)
def test_converted_tasks_equal_their_originals(shared, tmp_path, source):
    convert(shared / source, tmp_path)
    old, new = (
        {name: replace(task, folder=Path()) for name, task in load_rubrics([folder]).tasks.items()}
        for folder in (shared / source, tmp_path)
    )
    assert new == old
