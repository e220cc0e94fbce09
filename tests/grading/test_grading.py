import asyncio
import json
import os

import pytest

import gta_grader
from gta_grader.runtime.store import Store
from tests.conftest import write_files
from tests.support.chat_server import error, verdict

KEY = "tok-" + "9f3b7c1d" * 4


def containing(text, name="a", **keys):
    return {"id": name, "check": {"type": "contains", "text": text}, **keys}


def judged(name="a", **keys):
    return {"id": name, "requirement": f'Leaf {name} says "alpha".', **keys}


@pytest.fixture
def rubric(tmp_path):
    tasks = [
        {
            "id": name,
            "goal": "G.",
            "tags": [tag],
            "checkpoints": [containing("alpha"), containing("beta", "b", weight=3)],
        }
        for name, tag in (("one", "x"), ("two", "y"))
    ]
    return write_files(tmp_path, {"rubric.json": json.dumps(tasks)})["rubric.json"]


def test_a_missing_task_scores_zero_and_counts(rubric, tmp_path):
    write_files(tmp_path, {"run/one/final.txt": "beta"})
    results = gta_grader.grade(rubric, tmp_path / "run")
    run = results.runs["run"]
    assert [(result.status, result.score) for result in results] == [("graded", 7.5), ("missing", 0)]
    assert (run.tasks, run.missing) == (2, 1)
    assert run.metrics == {"root_score": 3.75, "root_sr": 50, "leaf_sr": 25, "tool_sr": None}
    assert [run.by_tag[tag].metrics["root_score"] for tag in "xy"] == [7.5, 0]


def test_runs_of_one_name_are_trials(rubric, tmp_path):
    write_files(
        tmp_path, {"a/one/final.txt": "alpha beta", "a/two/final.txt": "alpha beta", "b/one/final.txt": "alpha"}
    )
    results = gta_grader.grade(rubric, [f"agent={tmp_path}/a", f"agent={tmp_path}/b"])
    run = results.runs["agent"]
    assert [(result.trial, result.score) for result in results] == [(1, 10), (1, 10), (2, 2.5), (2, 0)]
    assert (run.tasks, run.trials, run.metrics["root_score"], run.metrics["root_sr"]) == (2, 2, 5.625, 50)


def test_each_of_submissions_is_one_answer(tmp_path):
    task = {"id": "t", "goal": "G.", "checkpoints": [containing("alpha")]}
    write_files(tmp_path, {"r.json": json.dumps(task), "ann/a.md": "alpha", "bo/a.md": "beta", "cy.md": "alpha"})
    results = gta_grader.grade(
        tmp_path / "r.json", [tmp_path / name for name in ("ann", "bo", "cy.md")], submissions=True
    )
    assert [(result.run, result.score) for result in results] == [("ann", 10), ("bo", 0), ("cy", 10)]


@pytest.mark.parametrize("files", [{}, {"copy.csv": "a,b\n"}, {"report.md": ""}, {"report.md": " \n"}])
def test_empty_work_scores_zero_with_no_request(grade_task, chat_server, tmp_path, files):
    write_files(tmp_path, {"given.csv": "a,b\n"})
    result = grade_task([judged()], files, final=" \n", task={"inputs": ["given.csv"]}, judge=chat_server)
    assert (result.status, result.score, chat_server.requests) == ("missing", 0, [])


def test_a_corrupt_file_costs_only_its_own_leaves(grade_task):
    leaves = [containing("alpha", path="*.docx"), containing("alpha", "b", path="*.md")]
    result = grade_task(leaves, {"a.docx": b"PK\x03\x04alpha", "b.md": "alpha"})
    assert (result.status, result.score, result.flags[0].kind) == ("graded", 5, "broken_file")


def test_what_a_check_blocks_is_not_sent(grade_task, chat_server):
    result = grade_task(
        [containing("omega"), judged("b", needs=["a"]), judged("c")], {"a.md": "alpha"}, judge=chat_server
    )
    assert [(leaf.status, leaf.score) for leaf in result.checkpoints] == [("graded", 0), ("blocked", 0), ("graded", 10)]
    assert list(chat_server.requests[0].leaves) == ["c"]


def test_with_no_model_named_nothing_leaves_the_machine(grade_task, chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    result = grade_task([containing("alpha"), judged("b")], {"a.md": "alpha"}, judge=None)
    assert (result.bounds, chat_server.requests) == ((5, 10), [])
    assert "--judge MODEL" in result.checkpoints[1].reason


def test_a_figure_on_which_the_bounds_agree_is_stated(grade_task):
    result = grade_task([containing("omega", critical=True), judged("b")], {"a.md": "alpha"})
    assert (result.status, result.score, result.success) == ("incomplete", 0, False)


def test_leaf_sr_pools_only_leaves_that_earn_credit(grade_task, tmp_path):
    faults = {"id": "faults", "weight": -1, "checkpoints": [containing("omega", "d")]}
    grade_task(
        [containing("alpha"), containing("omega", "b", weight=0), containing("alpha", "c", weight=-1), faults],
        {"a.md": "alpha"},
    )
    assert gta_grader.Results(tmp_path / "out").runs["run"].metrics["leaf_sr"] == 100


@pytest.mark.parametrize(
    ("change", "asked"),
    [
        ({}, []),
        ({"batch_size": 1, "pictures": 3, "context_tokens": 50_000}, []),
        ({"files": {"a.md": "alpha", "b.md": "alpha", "c.md": "new"}}, ["a", "b"]),
        ({"checkpoints": [judged(weight=5), judged("b", path="b.md")]}, []),
        ({"checkpoints": [judged(reference="R."), judged("b", path="b.md")]}, ["a"]),
        ({"files": {"a.md": "alphb", "b.md": "alpha"}}, ["a"]),
        ({"files": {"a.md": "alpha", "b.md": "alphb"}}, ["a", "b"]),
        ({"task": {"goal": "Another goal."}}, ["a", "b"]),
        ({"judge": "another"}, ["a", "b"]),
    ],
)
def test_a_rerun_asks_only_for_what_a_change_touches(grade_task, chat_server, change, asked):
    same = {"checkpoints": [judged(), judged("b", path="b.md")], "files": {"a.md": "alpha", "b.md": "alpha"}}
    same |= {"judge": "scripted", "base_url": chat_server.url}
    grade_task(**same)
    chat_server.requests.clear()
    result = grade_task(**same | change)
    assert [name for request in chat_server.requests[:1] for name in request.leaves] == asked
    assert result.checkpoints[0].by == "scripted-2027"


def test_no_key_reaches_a_prompt_or_out(grade_task, chat_server, monkeypatch, tmp_path):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", KEY)
    stray = "sk-proj-" + "Ab1" * 12
    chat_server.queue = [{"verdicts": [verdict("b", 1, [KEY], reason=stray)]}, error(401, f"Incorrect API key: {KEY}")]
    files = {
        "a.md": f"alpha {KEY} {stray} <!-- {KEY} -->",
        "b.svg": f'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{KEY}</text></svg>',
    }
    grade_task(
        [containing("alpha"), judged("b"), judged("c", requirement=KEY)],
        files,
        judge=chat_server,
        pictures=0,
        judge_options={"api_key": KEY},
    )
    assert chat_server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    written = [path.read_bytes().decode("latin-1") for path in (tmp_path / "out").iterdir()]
    assert not any(secret in text for secret in (KEY, stray) for text in [*written, chat_server.requests[0].text])


def test_grading_never_writes_inside_a_run(rubric, tmp_path):
    write_files(tmp_path, {"run/one/final.txt": "beta"})
    with pytest.raises(gta_grader.InputError, match="inside the run"):
        gta_grader.grade(rubric, tmp_path / "run", out=tmp_path / "run/out")
    assert os.listdir(tmp_path / "run") == ["one"]  # noqa: PTH208


def test_two_jobs_cannot_share_an_out(rubric, tmp_path):
    write_files(tmp_path, {"run/one/final.txt": "beta"})
    held = Store(tmp_path / "store.sqlite")
    with pytest.raises(gta_grader.InputError, match="another job"):
        gta_grader.grade(rubric, tmp_path / "run", out=tmp_path)
    held.close()


def test_both_forms_work_inside_a_running_loop(rubric, tmp_path):
    write_files(tmp_path, {"run/one/final.txt": "beta"})

    async def notebook_cell():
        return gta_grader.grade(rubric, {"a": tmp_path / "run"}), await gta_grader.agrade(
            rubric, {"a": tmp_path / "run"}
        )

    assert [results.runs["a"].metrics["root_score"] for results in asyncio.run(notebook_cell())] == [3.75, 3.75]


def test_a_tree_of_five_thousand_leaves(grade_task, chat_server):
    result = grade_task([judged(str(n)) for n in range(5000)], {"a.md": "alpha"}, judge=chat_server, batch_size=100)
    assert (result.score, len(chat_server.requests)) == (10, 50)


def test_entries_with_one_folder_name_stay_apart(tmp_path):
    task = {"id": "t", "goal": "G.", "checkpoints": [containing("alpha")]}
    write_files(tmp_path, {"r.json": json.dumps(task), "ann/entry/a.md": "alpha", "bo/entry/a.md": "beta"})
    results = gta_grader.grade(tmp_path / "r.json", [tmp_path / "ann/entry", tmp_path / "bo/entry"], submissions=True)
    assert [run.metrics["root_score"] for run in results.runs.values()] == [10, 0]


def test_only_a_dry_run_goes_without_a_key(rubric, tmp_path):
    write_files(tmp_path, {"run/one/final.txt": "beta"})
    assert gta_grader.grade(rubric, tmp_path / "run", judge="gpt-5.2", dry_run=True).summary.judges[0].requests == 0
    with pytest.raises(gta_grader.InputError, match="no key"):
        gta_grader.grade(rubric, tmp_path / "run", judge="gpt-5.2")


def test_a_pending_leaf_keeps_its_weight(grade_task):
    result = grade_task(
        [containing("alpha"), {"id": "b", "check": {"type": "pending", "reason": "Later."}}], {"a.md": "alpha"}
    )
    assert (result.bounds, result.checkpoints[1].reason) == ((5, 10), "Later.")


def test_half_an_emoji_in_a_pack_costs_nothing(tmp_path, chat_server):
    task = {"id": "t", "goal": "G.", "checkpoints": [containing("alpha"), judged("b")]}
    record = {"task_id": "t", "assistant_outputs": [[{"role": "assistant", "content": "alpha \ud83d"}]]}
    write_files(tmp_path, {"r.json": json.dumps(task), "pack.json": json.dumps({"tasks": [record]})})
    results = gta_grader.grade(tmp_path / "r.json", tmp_path / "pack.json", judge="scripted", base_url=chat_server.url)
    assert results.runs["pack"].metrics["root_score"] == 10
