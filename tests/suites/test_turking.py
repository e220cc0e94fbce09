"""Task folders, and grading with no browser."""

import json

import pytest

import gta_grader
from gta_grader.model import InputError
from gta_grader.model.forms.fields import questions
from gta_grader.suites import load_rubrics
from gta_grader.suites.turking.tasks import examples_for, page_of
from tests.conftest import write_files
from tests.support.forms import HEADER, ROWS, TEMPLATE, as_csv, points, write_task

RADIO = '${n} <input type="radio" name="q" value="a" checked><input type="radio" name="q" value="b">'


def answers_in(folder):
    tasks = load_rubrics([folder]).tasks.values()
    return [(page_of(task), {leaf.id: leaf.check["answers"] for leaf in task.checkpoints}) for task in tasks]


def grade(rubrics, tmp_path, answers):
    (tmp_path / "answers.json").write_text(json.dumps(answers))
    return gta_grader.grade(rubrics, tmp_path / "answers.json", judge="none")


def test_rows_with_the_same_inputs_are_one_instance_whose_page_holds_no_answer(tmp_path):
    (page, first), (_, second) = answers_in(write_task(tmp_path / "Reviews"))
    assert first["mood"] == ["1.0", "1.0", "-1.0"]
    assert second["mood"] == ["-1"]
    assert page == TEMPLATE.replace("${review}", "<b>Cheap</b>, kind staff")


@pytest.mark.parametrize(
    "batch",
    [
        as_csv([HEADER, *ROWS], ";"),
        as_csv([HEADER, *ROWS], "\t").encode("utf-16"),
        as_csv([["Batch of March"], [], HEADER, *ROWS[:2], [""] * 8, *ROWS[2:]]),
        "sep=;\n" + as_csv([HEADER, *ROWS], ";"),
    ],
)
def test_a_batch_reads_the_same_as_spreadsheets_save_it(tmp_path, batch):
    write_files(tmp_path / "saved", {"template.html": TEMPLATE, "batch.csv": batch})
    assert answers_in(tmp_path / "saved") == answers_in(write_task(tmp_path / "clean"))


def test_a_batch_as_mturk_hands_it_out(tmp_path):
    rows = [
        ["AssignmentId", "AssignmentStatus", "Input.n", "Answer.q.a", "Answer.q.b"],
        ["A1", "Approved", "one", "false", "true"],
        ["A2", "Rejected", "one", "true", "false"],
        ["A3", "Submitted", "one", "true", "false"],
    ]
    write_files(tmp_path, {"survey.html": RADIO, "Batch_7_batch_results.csv": as_csv(rows)})
    assert answers_in(tmp_path) == [(RADIO.replace("${n}", "one"), {"q": ["b", "a"]})]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["n", "q"], ["1", "a"]], r"batch.csv: no column is named Answer"),
        ([["N", "Answer.q"], ["1", "a"]], r"batch.csv: has 'N' where the template has 'n'"),
        ([["n", "ANSWER.Q"], ["1", "a"]], r"batch.csv: has 'Q' where the template has 'q'"),
        ([["n", "Answer.q"]], r"batch.csv: no rows"),
        ([["n", "Answer.q"], ["1", "a", "b"]], r"batch.csv row 2: more cells"),
    ],
)
def test_a_bad_batch_is_refused(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        load_rubrics([write_task(tmp_path, RADIO, rows)])


def test_splits_tag_and_choose_tasks_and_examples_come_from_other_training_tasks(tmp_path):
    for name in ("Easy", "Other", "Third"):
        write_task(tmp_path / "tasks" / name)
    (split,) = write_files(tmp_path / "data/splits", {"evaluation_tasks_easy.txt": "Easy\r\nGone"}).values()
    tasks = load_rubrics([tmp_path]).tasks
    assert (tasks["Easy-1"].tags, tasks["Other-0"].tags) == (("Easy", "test_easy"), ("Other", "train"))
    chosen = load_rubrics([split])
    assert list(chosen.tasks) == ["Easy-0", "Easy-1"]
    assert "'Gone' is not in" in chosen.warnings[0]
    assert [one.id for one in examples_for(tasks["Easy-0"])] == ["Other-0", "Third-0", "Other-1", "Third-1"]
    assert [one.id for one in examples_for(tasks["Other-0"])] == ["Third-0", "Third-1"]


def test_an_edited_page_has_another_goal(tmp_path):
    before, after = (load_rubrics([write_task(tmp_path, TEMPLATE + more)]).tasks for more in ("", "<p>Be strict."))
    assert [task.goal for task in before.values()] != [task.goal for task in after.values()]


def test_a_plain_file_of_answers(tmp_path):
    given = {"mood": 1, "reason": "prices", "topics": ["price", "food"], "stars": "2", "colour": "red"}
    results = grade(write_task(tmp_path / "Reviews"), tmp_path, {"Reviews-0": given})
    first, second = results
    # The slider stays at 5 of the wanted 8.
    assert points(first) == pytest.approx(
        {"mood": 10, "reason": 20 / 3, "topics": 5, "stars": 0, "sure": 6.25, "summary": 0}
    )
    assert first.shares["do_nothing"].low == pytest.approx(0.625 / 6)
    assert [flag.kind for flag in first.flags] == ["markup_only"]
    assert (second.status, second.score, "reason" in points(second)) == ("missing", 0, False)
    assert "'colour'" in results.summary.warnings[0]


def test_tasks_count_the_same_and_an_unanswered_instance_is_left_out(tmp_path):
    write_task(tmp_path / "tasks/Few", RADIO, [["n", "Answer.q"], [0, "a"]])
    write_task(tmp_path / "tasks/Many", RADIO, [["n", "Answer.q"], [0, "b"], [1, "b"], [2, "b"], [3, "a"], [4, ""]])
    answers = {"Few-0": {}, **{f"Many-{number}": {"q": "b"} for number in range(4)}, "Many-4": {"q": ""}}
    results = grade(tmp_path / "tasks", tmp_path, answers)
    run = results.runs["answers"]
    assert (run.metrics["field_score"], run.metrics["field_score_radio"]) == ((100 + 75) / 2, (100 + 75) / 2)
    assert (run.metrics["do_nothing"], run.metrics["root_score"]) == ((100 + 25) / 2, 8)
    assert run.by_tag["Many"].metrics["field_score"] == 75
    # The benchmark gives a point for leaving a radio blank that nobody answered.
    assert run.published["field_score"] == pytest.approx((100 + 80) / 2)
    assert (list(results)[-1].score, run.flags["nothing_to_score"], results.is_complete) == (None, 1, True)


def test_a_run_with_nothing_to_score_is_not_complete(tmp_path):
    results = grade(write_task(tmp_path / "T", RADIO, [["n", "Answer.q"], [0, ""]]), tmp_path, {"T-0": {"q": "b"}})
    assert (results.runs["answers"].metrics["root_score"], results.is_complete) == (None, False)


@pytest.mark.parametrize(("state", "score"), [('{"fields": {"q": "b"}}', 10), ('{"fields": 3}', None), ("{", None)])
def test_a_state_that_cannot_be_read_is_no_zero(tmp_path, state, score):
    write_files(tmp_path, {"run/T-0/state.json": state})
    (result,) = gta_grader.grade(write_task(tmp_path / "T", RADIO, [["n", "Answer.q"], [0, "b"]]), tmp_path / "run")
    assert result.score == score


@pytest.mark.parametrize(("more", "score"), [("", 10), ("document.write('<select>')", None)])
def test_a_field_that_a_script_makes_is_graded_only_if_its_type_is_plain(tmp_path, more, score):
    page = f"""<script>document.write('<input type="radio" name="q' + 1 + '" value="a">'); {more}</script>"""
    (result,) = grade(write_task(tmp_path / "T", page, [["Answer.q1"], ["a"]]), tmp_path, {"T-0": {"q1": "a"}})
    assert result.score == score


@pytest.mark.parametrize(
    "page", ['<script src="make.js"></script>', "<p hidden><input name=q value=z></p><script>show()</script>"]
)
def test_missing_work_counts_where_only_a_browser_could_find_the_fields(tmp_path, page):
    write_task(tmp_path / "tasks/Plain", RADIO, [["n", "Answer.q"], [0, "a"]])
    write_task(tmp_path / "tasks/Scripted", page, [["Answer.q"], ["a"]])
    metrics = grade(tmp_path / "tasks", tmp_path, {"Plain-0": {}}).runs["answers"].metrics
    assert (metrics["field_score"], metrics["root_score"]) == (50, 5)


def test_a_slider_whose_answers_were_saved_with_decimal_commas(tmp_path):
    files = {"template.html": "<input type=range name=r><input name=t>", "batch.csv": "Answer.r;Answer.t\n2,5;1,2"}
    write_files(tmp_path, files)
    assert answers_in(tmp_path)[0][1] == {"r": ["2.5"], "t": ["1,2"]}


def test_markup_alone_finds_the_scored_fields_unless_scripts_hide_them(shared):
    tasks = load_rubrics([shared / "turking/tasks"]).tasks
    differ = set()
    for name, expected in json.loads((shared / "turking/oracle/fields.json").read_text()).items():
        for number, instance in enumerate(expected["instances"]):
            asked = questions(task, None) if (task := tasks.get(f"{name}-{number}")) else []
            if {one.name for one in asked if one.is_scored} != set(instance["scored"]):
                differ.add(name)
    assert (len(tasks), differ) == (450, {"Text Game Eval"})
