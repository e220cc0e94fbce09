import csv
import io
import subprocess
from dataclasses import replace

import openpyxl
import pytest

import gta_grader
from gta_grader.reports.exports.sheet import write_sheet
from tests.reports.exports.conftest import contains, rewrite

MISREAD = [
    "1.10",
    "3-4",
    "007",
    "1e5",
    "1/2",
    "12:30",
    "5 pm",
    "SEPT2",
    "Mar 2020",
    "TRUE",
    "50%",
    "(5)",
    "$5",
    "9" * 20,
]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "\t=1+1", "\r=1+1", "a;=1+1", "a,=1+1", 'a;"=1+1', "a\n=1+1"]


def sheet(results, **options):
    text = io.StringIO()
    warnings = gta_grader.export(results, text, format="csv", **options).warnings
    return list(csv.DictReader(io.StringIO(text.getvalue().removeprefix("\ufeff")))), warnings


def pick(rows, *columns):
    return [[row[name] for name in columns] for row in rows]


def test_runs_are_ranked_with_ties_and_trials_are_averaged(grade_answers):
    tree = [contains("1.10", "apple", weight=3), contains("1.1", "pear"), contains("x", "fig", weight=-1)]
    answers = {
        "low": {"t": "pear"},
        "mean": [{"t": "apple pear"}, {"t": "fig"}],
        "b": {"t": "apple"},
        "a": {"t": "apple"},
    }
    rows, _ = sheet(grade_answers({"t": tree}, answers))
    assert pick(rows, "rank", "tied", "run", "root_score", "checkpoint 1.10", "checkpoint 1.1") == [
        ["1", "1", "a", "7.5", "10", "0"],
        ["1", "1", "b", "7.5", "10", "0"],
        ["3", "0", "mean", "5", "5", "5"],
        ["4", "0", "low", "2.5", "0", "10"],
    ]
    assert [row["checkpoint x (penalty)"] for row in rows] == ["0", "0", "5", "0"]


def test_ungraded_is_never_zero_but_missing_is(mixed):
    (row,), _ = sheet(mixed)
    assert (row["root_score"], row["root_score_low"], row["root_score_high"]) == ("ungraded", "4.5", "5")
    assert [row[f"task {name}"] for name in ("2", "3", "4", "4 / a", "4 / style")] == [
        "2.5",
        "0",
        "ungraded",
        "10",
        "ungraded",
    ]
    assert "task 5" not in row
    assert pick(sheet(mixed, rows="task")[0][2:], "status", "score", "low", "passed") == [
        ["missing", "0", "0", "0"],
        ["incomplete", "", "7.5", "1"],
        ["left_out", "", "", ""],
    ]


@pytest.mark.parametrize(("tasks", "kept", "warnings"), [(5_000, 15_000, 0), (6_000, 6_000, 1), (17_000, 0, 2)])
def test_the_sheet_stays_within_excels_columns(mixed, tasks, kept, warnings):
    first = next(iter(mixed))
    rewrite(mixed, (replace(first, task=f"t{number}") for number in range(tasks)))
    (row,), said = sheet(mixed)
    assert (sum(name.startswith("task ") for name in row), len(said)) == (kept, warnings)


@pytest.mark.needs("soffice")
def test_a_spreadsheet_keeps_ids_as_text_and_runs_no_formula(tmp_path):
    plain = ["gpt-5", "7 wonders", "Zoë 评分"]
    texts = [*plain, *MISREAD, *FORMULAS]
    with (tmp_path / "ours.csv").open("w", encoding="utf-8", newline="") as file:
        write_sheet(file, ["id", "score"], [(text, 7.5) for text in texts], decimal_comma=False)
    with (tmp_path / "naive.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["1.10"], ["=1+1"], ["Mar 2020"]])
    # Comma and semicolon both part cells, and dates are detected, as some Excel somewhere does each.
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:44/59,34,76,1,,1033,false,true", "--convert-to", "xlsx", "ours.csv", "naive.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    ours, naive = (list(openpyxl.load_workbook(tmp_path / f"{name}.xlsx").active.rows) for name in ("ours", "naive"))
    assert [row[0].data_type for row in naive] == ["n", "f", "d"]
    assert {row[0].data_type for row in ours} == {"s"}
    assert not any(cell.data_type == "f" for row in ours for cell in row)
    assert [(row[0].value, row[1].value) for row in ours[: 1 + len(plain + MISREAD)]] == [
        ("id", "score"),
        *((text, 7.5) for text in plain),
        *((f"'{text}", 7.5) for text in MISREAD),
    ]


def test_a_file_has_the_mark_of_utf8_and_may_have_decimal_commas(mixed, tmp_path):
    gta_grader.export(mixed, tmp_path / "new/Tasks.CSV", rows="task", decimal_comma=True)
    lines = (tmp_path / "new/Tasks.CSV").read_bytes().split(b"\r\n")
    assert lines[0].startswith(b"\xef\xbb\xbfrun;trial;task")
    assert lines[2].startswith(b"run;1;'2;graded;2,5;")
