from io import BytesIO

import openpyxl
import pytest

from gta_grader.model import InputError
from tests.suites.importers.samples import graded, outline

FLAT = [("States the total", 2.5), ("Total revenue is right", 1), ("Invents figures", -2)]
PARTED = [("Content", 5, [("States the total", 3), ("Explains the drop", 2)]), ("Style", 1, [("Is brief", 1)])]


def workbook(number_format=None, **sheets):
    book, saved = openpyxl.Workbook(), BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in sheet["B"] if number_format else ():
            cell.number_format = number_format
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q3.csv", "criterion,points\nStates the total,2.5\nTotal revenue is right,1\nInvents figures,-2\n"),
        (
            "q3.csv",
            "Checklist;\n;\nREQUIREMENT ;Max. points\nStates the total;2,5\n;\nTotal revenue is right;1 pt\n"
            "Invents figures;−2\nTotal;3,5\n\nSaved on Monday by Ada;\n".encode("utf-16"),
        ),
        (
            "q3.tsv",
            "Item\tDescription\tScore\n1\tStates the total\t2.5\n2\tTotal revenue is right\t+1\n"
            "3\tInvents figures\t-2\n\t\t1.5",
        ),
        ("q3.csv", "Task,Marks\nStates the total,2.5\nTotal revenue is right,1\nInvents figures,-2"),
        ("q3.md", "# Task\nSum up.\n- States the total (2.5 pts)\n- Total revenue is right\n- Invents figures (-2)"),
        (
            "q3.md",
            "## Task description\nSum up.\n## Task criteria\n- States the total (2.5 pts)\n"
            "- Total revenue is right\n- Invents figures (-2)",
        ),
        ("q3.csv", "Criteria,Score,Weight\nStates the total,,2.5\nTotal revenue is right,,1\nInvents figures,,-2"),
        (
            "q3.xlsx",
            workbook("0", Sheet1=[["Q3"], [], ["Item", "Weight"], *FLAT, ["Sum", "=SUM(B4:B6)"]], Data=[["a"], [1]]),
        ),
        (
            "q3.md",
            "# Q3\n\n- [ ] States the total (2,5 points)\n- [x] Total revenue is right\n- [ ] Invents figures (-2)",
        ),
        (
            "q3.md",
            "1. [+2.5] States the total\n2. **(1 pt)** Total revenue\n   is right\n"
            "3. Invents figures – -2 pts\n\nTotal: 3.5",
        ),
        (
            "q3.md",
            "* States the total (2.5)\n* Total revenue is right (1)\n* Invents figures (weight: -2)\n<!--\n* Old\n-->",
        ),
        (
            "q3.md",
            "## Rubric\n| **Criterion** | Pts |\n|---|--:|\n| States the total | 2.5 |\n"
            "| Total revenue is right | 1 |\n"
            "| Invents figures | -2 |\n| **Total** | **3.5** |",
        ),
    ],
    ids=lambda value: value if str(value).startswith("q3") else "",
)
def test_a_flat_checklist_is_the_same_however_it_is_kept(load, name, content):
    task = load({name: content}).tasks["q3"]
    assert outline(task) == FLAT
    assert all(leaf.is_binary for leaf in task.checkpoints)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "q3.csv",
            "Section,Criterion,Points\nContent,States the total,3\n,Explains the drop,2\n"
            ",Content total,5\nStyle,Is brief,1",
        ),
        (
            "q3.csv",
            "Category,Criterion,Points\nContent,States the total,3\nStyle,Is brief,1\nｃontent.,Explains the drop,2",
        ),
        (
            "q3.csv",
            "Section,Criterion,Points\nContent,,5\n,States the total,3\n,Explains the drop,2\nStyle,,\n,Is brief,1",
        ),
        (
            "q3.csv",
            "Criterion,Points\nContent,\nStates the total,3\nExplains the drop,2\nSubtotal,5\nStyle,\nIs brief,1",
        ),
        ("q3.csv", "#,Criterion,Points\nContent,,\n1,States the total,3\n2,Explains the drop,2\nStyle,,\n3,Is brief,1"),
        (
            "q3.csv",
            "No.,Criterion,Points\n1,Content,5\n1.1,States the total,3\n1.2,Explains the drop,2\n"
            "2,Style,\n2.1,Is brief,1",
        ),
        (
            "q3.md",
            "# Q3\n## Content\n- States the total (3 pts)\n- Explains the drop (2 pts)\n\nStyle\n-----\n- Is brief",
        ),
        (
            "q3.md",
            "- Content\n\t- [ ] States the total [3 points]\n\t- [ ] Explains the drop: 2 points\n"
            "- [ ] Style\n  - [ ] Is brief",
        ),
        (
            "q3.md",
            "**Content** (5 points)\n- States the total (3)\n- Explains the drop (2)\n\n**Style:**\n- Is brief (1)",
        ),
    ],
    ids=lambda value: value if str(value).startswith("q3") else "",
)
def test_sections_become_groups_worth_their_points(load, name, content):
    assert outline(load({name: content}).tasks["q3"]) == PARTED


def test_a_section_keeps_a_weight_that_it_states(load):
    task = load({"a.md": "## Content (70%)\n- [ ] Gives growth (12%)\n- [ ] Cites\n## Style (30%)\n- [ ] Brief"}).tasks[
        "a"
    ]
    assert outline(task) == [("Content", 70, [("Gives growth (12%)", 1), ("Cites", 1)]), ("Style", 30, [("Brief", 1)])]


def test_a_penalty_costs_its_full_points_in_any_section(load):
    task = load({"a.csv": "section,criterion,points\nA,Good,1\nA,Bad,-3\nB,Fine,9\nFaults,Late,-1"}).tasks["a"]
    result = graded(task, [True] * 4)
    assert (result.score, result.published) == (6, {"score": 6, "out_of": 10})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("all.csv", "Task ID,Prompt,Criterion\nmemo,Write it.,Is brief\n,,Is signed\ndeck,Show it.,Has a chart"),
        (
            "all.xlsx",
            workbook(
                memo=[["Goal:", "Write it."], ["Criterion"], ["Is brief"], ["Is signed"]],
                deck=[["Draft"], ["Goal: Show it."], [], ["Criterion", "Points"], ["Has a chart", 1]],
            ),
        ),
        (
            "all.md",
            "# Task: memo\nWrite it.\n- Is brief\n- Is signed\n# Task: deck\n## Goal\nShow it.\n"
            "## List\n- [ ] Has a chart",
        ),
    ],
    ids=["csv", "xlsx", "md"],
)
def test_one_file_holds_several_tasks(load, name, content):
    tasks = load({name: content}).tasks.values()
    assert [(task.id, task.goal, len(task.checkpoints)) for task in tasks] == [
        ("memo", "Write it.", 2),
        ("deck", "Show it.", 1),
    ]


def test_further_columns_are_used_or_named(load):
    suite = load(
        {"a.csv": "ID,Criterion,Description,Must pass,Answer,Owner\nx,Total,Is stated,Yes,412,Ada\nx,Tone,,no,,"}
    )
    first, second = suite.tasks["a"].checkpoints
    assert (first.requirement, first.critical, first.reference) == ("Total: Is stated", True, "412")
    assert (second.id, second.critical, suite.where("a", "x~2")[-11:]) == ("x~2", False, "a.csv row 3")
    assert suite.warnings[-1].endswith("not carried over: the column 'Owner'")


def test_details_stay_with_their_box_and_stray_text_is_named(load):
    suite = load(
        {
            "a.md": "# Memo\nWrite it.\n\n- [ ] Names:\n  - Ada\n  - Bo\n\nBe strict.\n\n```\n"
            "- [ ] code\n```\n- [ ] Brief"
        }
    )
    assert (suite.tasks["a"].goal, outline(suite.tasks["a"])) == ("Write it.", [("Names: - Ada - Bo", 1), ("Brief", 1)])
    assert "line 8, 'Be strict.'" in suite.warnings[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "criterion,points\nIs brief,high", "a.csv row 2: the points must be a number, not 'high'"),
        (
            "a.csv",
            "criterion;points\nIs brief;1.250",
            "a.csv row 2: the points '1.250' may have a decimal or a thousands",
        ),
        ("a.csv", "criterion,points\nIs brief,1\nIs signed,\nCites,2", "a.csv row 3: has no points"),
        ("a.csv", "criterion,points\nIs brief,1\n,4\nCites,2", "a.csv row 3: has points but no criterion"),
        ("a.csv", "criterion,points\nIs brief,1\nCites,2,5\nIs signed,1", "a.csv row 3: more cells than columns"),
        ("a.csv", "criterion,critical\nIs brief,maybe", "a.csv row 2: critical must be yes or no"),
        ("a.csv", "criterion,points\n", "no criteria below the header"),
        ("a.csv", "name,price\nKettle,3", "no row names a column of criteria"),
        ("a.xlsx", b"PK\x03\x04 cut short", "a.xlsx: "),
        ("a.md", "# Notes\nNothing here.", "holds no checklist"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_place(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load({name: content})


def only_task(suite):
    (task,) = suite.tasks.values()
    return task


@pytest.mark.parametrize("text", ["Max 2 pages", "Maximum 500 words", "Total: 412,900", "Total: 41 orders"])
def test_a_criterion_that_opens_like_a_total_is_kept(load, text):
    table = f'Criterion,Points\n"{text}",2\nHas a chart,1\nTotal: 3 points,\n'
    bullets = f"- {text}\n- Has a chart\n- Total: 2 points"
    assert outline(only_task(load({"a.csv": table}))) == [(text, 2), ("Has a chart", 1)]
    assert outline(only_task(load({"a.md": bullets}))) == [(text, 1), ("Has a chart", 1)]


def test_a_total_row_among_criteria_is_named(load):
    (warning,) = load({"a.csv": "Criterion,Points\nIs brief,1\nTotals,2\nHas a chart,1\nTotal,4\n"}).warnings
    assert "the row 'Totals', which reads as a total" in warning


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "## Content\n- Is brief (1 pt)\n## Penalties\n- Invents figures ({}2 pts)"),
        ("a.md", "- Is brief (1 pt)\n- **Penalty:** invents figures ({}2 pts)"),
        ("a.csv", "Criterion,Points,Type\nIs brief,1,Required\nInvents figures,{}2,Penalty"),
        ("a.csv", "Criterion,Points\nIs brief,1\nDeductions:,\nInvents figures,{}2"),
    ],
)
def test_a_penalty_with_no_minus_sign_earns_nothing(load, name, content):
    assert [weight for _, weight, *_ in outline(only_task(load({name: content.format("-")})))] == [1, -2]
    with pytest.raises(InputError, match="but would earn points"):
        load({name: content.format("")})


def test_points_in_words_are_read_and_a_criterion_with_none_is_named(load):
    suite = load({"a.md": "- A (up to 3 points)\n- B (0-5 points)\n- C (10 pts)\n- D (minus 2 points)\n- E /5"})
    assert outline(only_task(suite)) == [("A", 3), ("B", 5), ("C", 10), ("D", -2), ("E /5", 1)]
    assert [warning.rpartition("a.md:")[2] for warning in suite.warnings] == [
        "5: 'E /5' states no points, so it counts 1"
    ]
    assert not load({"a.md": "## Content (70%)\n- A\n- B\n## Style (30%)\n- C"}).warnings


def test_a_bullet_that_lacks_only_its_box_is_a_criterion(load):
    task = only_task(load({"a.md": "Make a deck.\n\n- A\n- [x] B\n\nAlso:\n\n1. C (2 pts)"}))
    assert (task.goal, outline(task)) == ("Make a deck.", [("A", 1), ("B", 1), ("C", 2)])


def test_a_section_does_not_take_the_id_of_a_criterion(load):
    suite = load({"a.csv": "#,Section,Criterion\n1,Data,Has all months\n2,Format,Is a PDF"})
    assert [node.checkpoint.id for node in only_task(suite).walk()] == ["section-1", "1", "section-2", "2"]
