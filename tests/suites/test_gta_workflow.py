import json

import pytest

import gta_grader
from gta_grader.model import roll_up
from gta_grader.suites import load_rubrics, open_runs
from tests.conftest import write_files
from tests.support.chat_server import verdict


def worded(tree):
    if isinstance(tree, list):
        return [worded(node) for node in tree]
    return {"requirements": "R.", **tree, "sub_tasks": worded(tree.get("sub_tasks", []))}


def load_tree(folder, tree):
    dataset = {"7": {"dialogs": [{"role": "user", "content": "Goal."}], "sub_tasks": tree, "unknown": 1}}
    return load_rubrics(list(write_files(folder, {"end.json": json.dumps(dataset, indent=1)}).values())).tasks["7"]


def test_a_tree_may_be_a_root_a_lone_leaf_or_weightless(tmp_path):
    root = load_tree(tmp_path, worded({"id": "r", "weight": 5, "sub_tasks": [{"id": 1}, {"id": 2, "weight": 3}]}))
    assert roll_up(root, {"1": 10, "2": 2}).root.bounds.value == 4
    assert roll_up(load_tree(tmp_path, worded({"id": "a", "weight": 0})), {"a": 6}).root.bounds.value == 6
    assert roll_up(load_tree(tmp_path, worded([{"id": "a", "weight": 0}])), {"a": 6}).root.bounds.value == 0


def test_an_error_names_the_line_in_end_json(tmp_path):
    with pytest.raises(gta_grader.InputError, match=r"end\.json:13: weight"):
        load_tree(tmp_path, [{"id": "a", "requirements": "R.", "weight": "heavy"}])


def test_a_file_that_a_pack_names_but_has_lost_is_not_the_agents_zero(tmp_path, chat_server):
    entry = {
        "task_id": 7,
        "origin_prompt": ["Goal."],
        "assistant_outputs": [[{"role": "assistant", "content": "Done."}]],
        "attached_files": ["runs/7/files/report.pdf"],
        "full_tree": [{"id": "a", "requirements": 'It says "yes".'}],
    }
    pack = write_files(tmp_path, {"pack.json": json.dumps({"tasks": [entry]})})["pack.json"]
    (result,) = gta_grader.grade(pack, pack, judge="scripted", base_url=chat_server.url)
    assert (result.status, result.score) == ("incomplete", None)
    assert "report.pdf" in result.checkpoints[0].reason


@pytest.fixture
def oracle(shared):
    return json.loads((shared / "gta/oracle/workflow/rollup_cases.json").read_text())


def test_every_case_of_the_oracle_rolls_up(oracle, tmp_path):
    for case in oracle["real"] + oracle["edge"]:
        root = roll_up(load_tree(tmp_path, worded(case["tree"])), case["leaf_scores"]).root
        assert root.bounds.value == pytest.approx(case["root_score"], abs=1e-9)
        assert root.passed is case.get("success", case["root_score"] > 7)


def test_the_real_leaf_scores_give_the_oracles_metrics(shared, oracle, chat_server, tmp_path):
    dataset = shared / "gta/data/workflow/end.json"
    write_files(tmp_path, {f"run/{case['task_id']}/final.txt": case["task_id"] for case in oracle["real"]})
    scores = {case["task_id"]: case["leaf_scores"] for case in oracle["real"]}

    def replay(request):
        task = request.evidence.split('role="final message">')[1].split()[0]
        return {"verdicts": [verdict(name, scores[task][name]) for name in request.leaves]}

    chat_server.script = replay
    run = gta_grader.grade(dataset, tmp_path / "run", judge="scripted", base_url=chat_server.url, pictures=0).runs[
        "run"
    ]
    expected = oracle["real_summary"]
    for name in ("root_score", "root_sr", "leaf_sr"):
        assert run.metrics[name] == pytest.approx(expected[name])
    for tag, figures in expected["by_category"].items():
        assert run.by_tag[tag].metrics["root_score"] == pytest.approx(figures["root_score"])


def test_the_three_layouts_of_the_real_runs_hold_the_same_work(shared):
    data = shared / "gta/data/workflow"
    tasks = load_rubrics([data / "end.json"]).tasks
    paths = [data / "runs/app-gemini-2.5-pro", data / "runs/lagent-gemini-2.5-pro", data / "eval_pack.json"]
    runs = open_runs([(None, path) for path in paths], tasks, [])
    for name, task in tasks.items():
        inputs = {(data / given).read_bytes() for given in task.inputs if (data / given).exists()}
        works = [{path.read_bytes() for path in run.fetch(name).files.values()} - inputs for run in runs]
        assert works[0] == works[1] == works[2]
        assert len({run.fetch(name).final_message.strip() for run in runs}) == 1
