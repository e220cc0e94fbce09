import json
import subprocess
import sys

import pytest

import gta_grader
from gta_grader.model import InputError
from gta_grader.runtime import extras
from gta_grader.runtime.similarity import Similarity
from tests.conftest import write_files
from tests.suites.atomic_samples import (
    BEER,
    BOX,
    EQUATIONS,
    FOLDER,
    MEME,
    answer,
    call,
    grade,
    ocr,
    only_run,
    record,
    task,
    write,
)

ORACLES = [f"{mode}_{kind}.json" for mode in ("step", "e2e") for kind in ("gold", "perturbed1", "perturbed2")]
ORACLES += ["step_perturbed3.json", "e2e_perturbed3_sharded/"]
EVERY_NUMBER = " ".join(map(str, range(101)))


def stand_in(monkeypatch, similarity):
    monkeypatch.setattr(Similarity, "__call__", lambda _, pairs: [similarity(*pair) for pair in pairs])


def some(figures, *names):
    return [figures[name] for name in names]


@pytest.fixture
def dataset(shared):
    return shared / "gta/data/atomic/dataset.json"


@pytest.mark.parametrize("name", ORACLES)
def test_figures_equal_the_evaluators_and_the_corrected_ones(name, shared, dataset, monkeypatch):
    folder = shared / "gta/oracle/atomic"
    lines = map(json.loads, (folder / "similarity.jsonl").read_text().splitlines())
    known = {frozenset((line["a"], line["b"])): line["sim"] for line in lines}
    stand_in(monkeypatch, lambda *pair: known[frozenset(pair)])
    results = gta_grader.grade(dataset, folder / name)
    run, expected = only_run(results), json.loads((folder / "expected.json").read_text())[name]
    ours = {
        "inst_align": "inst_acc",
        "answer_acc": "summ_acc" if name.startswith("step") else "ans_acc",
        "answer_acc_w_imggen": "ans_acc_i",
    }
    upstream, corrected = ({ours.get(k, k): v for k, v in expected[key].items()} for key in ("upstream", "corrected"))
    assert run.published == pytest.approx(upstream, abs=1e-3)
    assert {metric: run.metrics[metric] for metric in corrected} == pytest.approx(corrected, abs=1e-3)
    assert (results.summary.warnings, run.missing) == ([], 0)


@pytest.mark.parametrize("name", ["step_gold.json", "e2e_gold.json"])
def test_the_real_records_are_matched_in_any_order(name, shared, dataset, tmp_path, monkeypatch):
    stand_in(monkeypatch, lambda one, other: float(one == other))
    given = shared / "gta/oracle/atomic" / name
    backwards = write(tmp_path / "backwards.json", reversed(json.loads(given.read_text()).values()))
    results = gta_grader.grade(dataset, [given, backwards])
    first, second = results.runs.values()
    assert (first.metrics, first.published, results.summary.warnings) == (second.metrics, second.published, [])


def test_step_by_step_figures(tmp_path):
    beer = [ocr("beer"), call("Calculator", expression="4*3"), answer("It is 12.5")]
    box = [call("AddText", image="cat.jpg", text="cat"), answer("Done.")]
    results = grade(tmp_path, [BEER, BOX], [record(BEER, beer, step_by_step=True), record(BOX, box, step_by_step=True)])
    run, names = only_run(results), ("inst_acc", "tool_acc", "arg_acc", "summ_acc")
    assert some(run.metrics, *names) == pytest.approx([100, 200 / 3, 100 / 3, 0])
    assert some(run.published, *names) == pytest.approx([125, 200 / 3, 100 / 3, 100])
    assert "ans_acc" not in run.metrics | run.published
    assert results.summary.warnings == []
    first, _ = results
    assert [(leaf.id, leaf.score) for leaf in first.checkpoints] == [("step-1", 10), ("step-2", 5), ("step-3", 0)]
    assert first.checkpoints[2].reason == (
        'Expected: an answer with "12". Saw: the answer "It is 12.5", which lacks "12" (step 3)'
    )
    assert (first.score, first.published["score"]) == (3.75, 1)


def test_end_to_end_figures(tmp_path, monkeypatch):
    stand_in(monkeypatch, lambda *_: 0.8)
    twice = task("Add them.", "a", [ocr("a"), ocr("a"), call("Calculator", expression="1+1"), answer("2")], "2")
    sums = [ocr("a"), call("Calculator", expression="1"), call("Calculator", "no", expression="2"), answer("2")]
    results = grade(tmp_path, [twice, BOX], [record(twice, sums), record(BOX, [call("DrawBox", bbox="9,9")])])
    run, names = only_run(results), ("p_f1", "l_f1", "o_f1", "ans_acc", "ans_acc_i")
    assert some(run.metrics, *names) == pytest.approx([200 / 3, 200 / 3, 100, 100, 90])
    assert some(run.published, *names) == pytest.approx([400 / 3, 200 / 3, 100, 100, 90], abs=0.01)
    assert some(run.published, "c_f1", "tool_call", "tool_call_error") == [0, 4, 1]
    assert (run.metrics["c_f1"], run.metrics["root_score"]) == (None, 9)
    assert [result.published["score"] for result in results] == [1, 0.8]
    assert "As published" in str(results)


def test_two_modes_are_not_averaged_as_trials(tmp_path):
    steps = write(tmp_path / "steps.json", [record(BEER, step_by_step=True)])
    whole = write(tmp_path / "whole.json", [record(BEER, [answer("13")])])
    with pytest.raises(InputError, match=r"steps\.json: is step by step, but .*whole\.json is end to end"):
        grade(tmp_path, [BEER], f"agent={steps}", f"agent={whole}")
    runs = grade(tmp_path, [BEER], f"a={steps}", f"a={steps}", f"b={whole}").runs
    assert [runs[name].metrics["root_score"] for name in "ab"] == [10, 0]


@pytest.mark.parametrize("step_by_step", [True, False])
def test_listing_every_number_passes_no_task(tmp_path, step_by_step):
    long = task("How many?", "a", [*[ocr("a")] * 9, answer("12")], "12")
    (result,) = grade(
        tmp_path, [long], [record(long, [*[ocr("a")] * 9, answer(EVERY_NUMBER)], step_by_step=step_by_step)]
    )
    assert (result.success, result.checkpoints[-1].score, result.published["score"]) == (False, 0, 1)


@pytest.mark.parametrize("kind", ["thought", "error"])
def test_only_the_evaluator_takes_a_thought_or_a_crash_for_an_answer(tmp_path, kind):
    run = only_run(grade(tmp_path, [BEER], [record(BEER, [answer("HTTP 12", type=kind)])]))
    assert (run.metrics["ans_acc"], run.published["ans_acc"]) == (0, 100)


def test_only_the_evaluator_forgets_the_steps_of_a_record_cut_short(tmp_path):
    run = only_run(grade(tmp_path, [BEER], [record(BEER, [ocr("beer")], step_by_step=True)]))
    assert (run.metrics["tool_acc"], run.published["tool_acc"]) == (50, 100)


@pytest.mark.parametrize("step_by_step", [True, False])
@pytest.mark.parametrize("left_out", [None, "gold", "origin_prompt"])
def test_shuffled_records_find_their_tasks_though_these_share_a_question(tmp_path, step_by_step, left_out):
    records = [record(entry, step_by_step=step_by_step) for entry in (EQUATIONS[2], BEER, EQUATIONS[0], EQUATIONS[1])]
    records = [{key: value for key, value in one.items() if key != left_out} for one in records]
    results = grade(tmp_path, [BEER, *EQUATIONS], records)
    assert ([result.score for result in results], results.summary.warnings) == ([10] * 4, [])
    assert only_run(results).published.get("arg_acc", 100) == 100


def test_a_position_decides_only_in_a_file_that_is_in_order(tmp_path):
    def bare(entry, text):
        return {"origin_prompt": [entry["dialogs"][0]["content"]], "prediction": [[answer(text)]]}

    tasks = [BEER, *EQUATIONS, BOX]
    equations = [bare(entry, str(x)) for x, entry in enumerate(EQUATIONS)]
    in_order = grade(tmp_path, tasks, [record(BEER), *equations, record(BOX)])
    assert [result.score for result in in_order] == [10] * 5
    assert in_order.summary.warnings[0].endswith("matched by their position alone: 1, 2, 3")
    shuffled = grade(tmp_path, tasks, [record(BOX), *equations, record(BEER)])
    assert [result.status for result in shuffled] == ["graded", "missing", "missing", "missing", "graded"]
    assert shuffled.summary.warnings[0].endswith("several tasks fit them: 1, 2, 3")


@pytest.mark.parametrize(("step_by_step", "metric"), [(True, "summ_acc"), (False, "ans_acc")])
def test_missing_repeated_and_foreign_records_are_reported(tmp_path, step_by_step, metric):
    given = [(EQUATIONS[2], None), (BEER, None), (BEER, [answer("no")]), (MEME, None)]
    results = grade(tmp_path, [BEER, EQUATIONS[0]], [record(*one, step_by_step=step_by_step) for one in given])
    run = only_run(results)
    assert (run.missing, run.metrics[metric], run.published[metric]) == (1, 50, 50)
    assert [warning.partition(": ")[2] for warning in results.summary.warnings[:3]] == [
        "records that match no task: 0, 3",
        "records left out because an earlier one answers their task: 2",
        "tasks with no record, which score 0: 1",
    ]


@pytest.mark.parametrize("step_by_step", [True, False])
@pytest.mark.parametrize(
    "prediction",
    [
        None,
        7,
        [],
        [[]],
        {"a": 1},
        [7],
        [None],
        [{"tool_calls": [7]}],
        [{"role": "assistant", "content": None}],
        ["\ud800"],
        [answer("\ud800")],
        [{"tool_calls": [{"function": {"name": "OCR\ud800", "arguments": ["\ud800"]}}], "error": "\ud800"}],
    ],
)
def test_a_malformed_prediction_costs_only_its_task(tmp_path, step_by_step, prediction):
    records = [record(entry, step_by_step=step_by_step) for entry in EQUATIONS]
    records[1]["prediction"] = prediction
    assert [result.score for result in grade(tmp_path, EQUATIONS, records)] == [10, 0, 10]


@pytest.mark.parametrize("broken", [None, "text", [], {"gold": 3, "origin_prompt": {}}])
def test_a_malformed_record_costs_only_its_task(tmp_path, broken):
    results = grade(tmp_path, EQUATIONS, [record(EQUATIONS[0]), broken, record(EQUATIONS[2])])
    assert [result.score for result in results] == [10, 0, 10]
    assert any(one.endswith("malformed prediction or step, which earns nothing: 1") for one in results.summary.warnings)


@pytest.mark.parametrize("as_folder", [True, False])
def test_shards_and_drafts_make_one_run(tmp_path, as_folder):
    shards = {
        "gta_bench_2.json": [record(EQUATIONS[0])],
        "tmp_gta_bench_2.json": [record(EQUATIONS[0], [answer("stale")])],
        "gta_bench_10.json": [record(EQUATIONS[1])],
        "tmp_gta_bench_11.json": [record(EQUATIONS[2])],
    }
    paths = [write(tmp_path / "agent" / name, records) for name, records in shards.items()]
    results = grade(tmp_path, EQUATIONS, *([tmp_path / "agent"] if as_folder else paths))
    run = results.runs["agent"]
    assert (run.trials, run.metrics["ans_acc"], results.summary.warnings) == (1, 100, [])


def test_shards_of_two_modes_and_files_of_another_kind_are_refused(tmp_path):
    for number in (0, 1):
        write(tmp_path / f"agent/gta_bench_{number}.json", [record(EQUATIONS[number], step_by_step=bool(number))])
    with pytest.raises(InputError, match=r"gta_bench_1\.json: is step by step, but gta_bench_0\.json is end to end"):
        grade(tmp_path, EQUATIONS, tmp_path / "agent")
    with pytest.raises(InputError, match="no record in it has a `prediction`"):
        grade(tmp_path, EQUATIONS, tmp_path / "dataset.json")
    with pytest.raises(InputError, match="matches no task"):
        grade(tmp_path, EQUATIONS, [record(BEER)])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"gt_answer": "12"}, "gt_answer must be"),
        ({"gt_answer": {"whitelist": [[" "]]}}, "is blank"),
        ({"gt_answer": None}, "neither a gt_answer nor a call that makes an image"),
        ({"dialogs": []}, "must be a mapping with tools, dialogs and gt_answer"),
    ],
)
def test_a_fault_in_the_dataset_names_its_task(tmp_path, fault, cause):
    with pytest.raises(InputError, match=rf"dataset\.json: task 1: .*{cause}"):
        grade(tmp_path, [BOX, BEER | fault], [record(BOX)])


READ = f'Thought: I need prices.\nAction: OCR\nAction Input: {{"image": "{FOLDER}image/beer.jpg"}}'
MULTIPLY = 'Tool: Calculator\nTool Input: ```json\n{"expression": "3*4"}\n```'
FINISH = "Thought: Three at 4.\nFinal Answer: 12"


@pytest.mark.parametrize("shape", [str, answer])
@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (MULTIPLY, [100, 100, 100]),
        ('Action: Calculator\nAction Input: {"sum": "3*4"}', [200 / 3, 100, 50]),
        ("Action: Calculator\nAction Input: 3*4", [200 / 3, 100, 50]),
        ('Action: Solver\nAction Input: {"command": "3*4"}', [200 / 3, 50, 50]),
    ],
)
def test_react_replies_step_by_step(tmp_path, shape, second, expected):
    run = only_run(grade(tmp_path, [BEER], [record(BEER, list(map(shape, [READ, second, FINISH])), step_by_step=True)]))
    for figures in (run.metrics, run.published):
        assert some(figures, "inst_acc", "tool_acc", "arg_acc", "summ_acc") == pytest.approx([*expected, 100])


@pytest.mark.parametrize(
    "prediction",
    [
        f"{READ}\nResponse: Beer 4\nWine 5\n{MULTIPLY}\nResponse: 12\n{FINISH}\nResponse: is part of the answer",
        [[READ, "Response: Beer 4", MULTIPLY, "Response: 12", FINISH]],
        [[READ, MULTIPLY, FINISH]],
        [answer(READ), {"role": "system", "content": "Response: Beer 4"}, answer(MULTIPLY), answer(FINISH)],
    ],
)
def test_react_transcripts_end_to_end(tmp_path, prediction):
    run = only_run(grade(tmp_path, [BEER], [record(BEER) | {"prediction": prediction}]))
    assert some(run.metrics, "p_f1", "l_f1", "ans_acc") == [100, 100, 100]
    assert some(run.published, "tool_call", "tool_call_error") == [2, 0]


def test_without_the_model_only_what_needs_it_stays_open(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "is_installed", lambda module: False)
    results = grade(tmp_path, [BEER, MEME], [record(BEER), record(MEME)])
    run = only_run(results)
    assert (run.metrics["ans_acc"], run.bounds["ans_acc"], run.published["ans_acc"]) == (None, (50, 100), None)
    assert (run.metrics["p_f1"], round(run.published["p_f1"]), run.incomplete) == (100, 100, 1)
    (cause,) = results.summary.ungraded
    assert 'pip install ".[embedded]"' in cause

    (crashed,) = grade(tmp_path, [MEME], [record(MEME, [answer("It broke.", type="error")])])
    assert (crashed.score, crashed.published["score"], crashed.flags[0].detail) == (0, None, cause)


def test_a_grading_that_needs_no_similarity_loads_no_model(tmp_path):
    rubric, run = write(tmp_path / "dataset.json", [BEER, BOX]), write(tmp_path / "run.json", map(record, [BEER, BOX]))
    code = f"""
import sys, gta_grader
results = gta_grader.grade({str(rubric)!r}, {str(run)!r})
print(results.runs["run"].metrics["ans_acc_i"], {{"numpy", "tokenizers", "huggingface_hub"}} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "100.0 set()\n"


def test_task_folders_of_any_harness_are_an_end_to_end_run(tmp_path):
    function = {"name": "OCR", "arguments": '{"image": "beer.jpg"}'}
    messages = [
        {"role": "user", "content": "What do the beers cost?"},
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": "Beer 4"},
        {"role": "assistant", "content": "They cost $12."},
    ]
    write_files(tmp_path / "agent", {"0/trace.json": json.dumps(messages)})
    run = only_run(grade(tmp_path, [BEER, EQUATIONS[0]], tmp_path / "agent"))
    for figures in (run.metrics, run.published):
        assert some(figures, "p_f1", "l_f1", "ans_acc") == pytest.approx([200 / 3, 0, 50], abs=0.01)


def test_with_no_trace_the_answer_is_graded_and_the_calls_are_unknown(tmp_path):
    write_files(tmp_path / "agent", {"0/final.txt": "12"})
    run = only_run(grade(tmp_path, [BEER], tmp_path / "agent"))
    for figures in (run.metrics, run.published):
        assert some(figures, "p_f1", "ans_acc") == [None, 100]
    assert run.bounds["p_f1"] == (0, 100)
