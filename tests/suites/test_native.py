import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gta_grader import InputError
from gta_grader.suites import load_rubrics
from gta_grader.suites.builder import CHECKPOINT_KEYS, TASK_KEYS, build_task
from gta_grader.suites.validation import Invalid
from tests.conftest import write_files

HEAD = "id: t\ngoal: Do it.\ncheckpoints:\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="r.yaml", **files):
        write_files(tmp_path, {name: text, **{f"{stem}.csv": content for stem, content in files.items()}})
        return list(load_rubrics([tmp_path / name]).tasks.values())

    return load


@pytest.fixture
def problems(load, tmp_path):
    def problems(*arguments, **files):
        with pytest.raises(InputError) as caught:
            load(*arguments, **files)
        return [problem.replace(f"{tmp_path}/", "") for problem in caught.value.problems]

    return problems


def test_all_errors_come_at_once_with_file_and_line(problems):
    found = problems("""\
id: t
goal: Do it.
checkpoints:
  - id: a
    requirment: Typo.
  - id: b
    requirement: Heavy.
    weight: lots
  - id: b
    check: {type: contains, text: " "}
  - id: c
    requirement: Waits.
    needs: [nobody]
  - id: d
    check: {type: contians, text: x}
  - {id: e, requirement: E., needs: [f]}
  - {id: f, requirement: F., needs: [e]}
""")
    assert sorted(int(problem.split(":")[1]) for problem in found)[:6] == [5, 8, 9, 10, 13, 15]
    assert "r.yaml:5: unknown key 'requirment'; did you mean 'requirement'?" in found
    assert "r.yaml:9: the id 'b' is used twice in this task" in found
    assert "circle" in found[-1]


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("  - {id: a, requirement: A., weight: 0}", "positive weight"),
        (
            "  - {id: a, requirement: A.}\n  - {id: p, requirement: P., weight: -1, needs: [a]}",
            "penalty takes no needs",
        ),
        ("  - {id: a, fact: F.}\n  - {id: p, weight: -1, checkpoints: [{id: b, fact: G., needs: a}]}", "no needs"),
        ("  - {id: a, fact: F.}\ninputs: [" + "pasted " * 50 + "]", "not its content"),
        ("  - {id: a}", "needs a requirement, a fact or a check"),
        ("  - {requirement: A.}", "id is missing"),
        ("  - {id: a, fact: F., check: {type: contains, text: x}}", "fact is for a judge"),
        ("  - {id: a, fact: F., checkpoints: [{id: b, fact: G.}]}", "fact belongs on a leaf"),
        ("  - {id: a, needs: [b], checkpoints: [{id: b, fact: G.}]}", "circle"),
        ("  - {id: a, requirement: A., weight: .nan}", "finite"),
        ("  - {id: a, requirement: A., weight: true}", "weight"),
        ("  - {id: a, requirement: A., requirement: B.}", "given twice"),
        ("  - {id: a, requirement: A., steps: [{clik: x}]}", "did you mean 'click'"),
        ("  - {id: a, requirement: A., check: {}}", "needs a type"),
        ("  - id: a\n    path: *.docx", "must be in quotes"),
        ("  - id: a\n    fact: {{answer}}", "must be in quotes"),
        ("  - id: a\n    requirement: Total: 5", "must be in quotes"),
        ("  - Just words.", "must be a mapping"),
        ("  []", "one or more"),
        ("  - " + "[" * 300 + "]" * 300, "limit"),
        ("  - &a {id: a, checkpoints: [*a]}", "aliases"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_is_named(problems, tree, cause):
    (problem,) = problems(HEAD + tree)
    assert problem.startswith("r.yaml:")
    assert cause in problem


def test_aliases_cannot_multiply_without_end(problems):
    levels = "".join(f"x{n + 1}: &x{n + 1} [{', '.join([f'*x{n}'] * 10)}]\n" for n in range(12))
    assert "aliases repeat" in problems("x0: &x0 [1]\n" + levels)[0]


def test_values_mean_what_was_typed(load):
    (task,) = load("""\
id: 007
goal: Do it.
tags: 2026-05-03
checkpoints:
  - {id: 1.1, check: {type: contains, text: 12.50}, path: "*.md"}
  - {id: 1.10, fact: no, needs: 1.1, weight: "2", critical: yes}
""")
    first, second = task.checkpoints
    assert (task.id, task.tags) == ("007", ("2026-05-03",))
    assert first.check == {"type": "contains", "text": "12.50", "path": "*.md"}
    assert (second.id, second.fact, second.needs, second.weight, second.critical) == ("1.10", "no", ("1.1",), 2, True)


def test_merge_keys_and_documents(load):
    tasks = load(
        HEAD
        + "  - &a {id: a, requirement: A., weight: 2}\n  - {<<: *a, id: b}\n---\n"
        + HEAD.replace("id: t", "id: u")
        + "  - {id: a, fact: F.}\n---\n"
    )
    assert [task.id for task in tasks] == ["t", "u"]
    assert (tasks[0].checkpoints[1].id, tasks[0].checkpoints[1].weight) == ("b", 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_however_it_was_saved(load, encoding):
    (task,) = load((HEAD + "  - {id: a, fact: Le café coûte 3 € à Orléans.}\n").replace("\n", "\r\n").encode(encoding))
    assert task.checkpoints[0].fact == "Le café coûte 3 € à Orléans."


def test_json_errors_have_lines_too(problems):
    rubric = {"id": "t", "goal": "Smile \U0001f600", "checkpoints": [{"id": "a", "fact": "F.", "wait": 1}]}
    assert problems(json.dumps(rubric, indent="\t"), "r.json")[0].startswith("r.json:8: unknown key 'wait'")
    assert problems('{\n"id": "t"\n"goal": 1}', "r.json")[0].startswith("r.json:3: not valid JSON")
    assert problems('{\n"id": "t",\n"id": "u"}', "r.json")[0].startswith("r.json:3:")


CASES = """\
id: "q-{{id}}"
goal: "Name the capital of {{ Country }}."
cases: rows.csv
checkpoints:
  - {id: a, weight: "{{points}}", check: {type: contains, text: "{{capital}}"}}
"""


@pytest.mark.parametrize(
    "rows",
    [
        "id,country,capital,points\n01,Peru,Lima,2\n02,Colombia,Bogotá,1\n",
        "Capitals;;;\r\n;;;\r\nID;Country;Capital ;POINTS\r\n01;Peru;Lima;2\r\n;;;\r\n02;Colombia;Bogotá;1\r\n".encode(
            "cp1252"
        ),
        "id\tcountry\tcapital\tpoints\n01\tPeru\tLima\t2\n02\tColombia\tBogotá\t1".encode("utf-16"),
    ],
)
def test_cases_make_a_task_of_each_row(load, rows):
    first, second = load(CASES, rows=rows)
    assert (first.id, first.goal, first.checkpoints[0].weight) == ("q-01", "Name the capital of Peru.", 2)
    assert second.checkpoints[0].check["text"] == "Bogotá"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("id,country,capital,points\n1,Peru,Lima,2\n2,Chad,,1\n", "r.yaml:5 (rows.csv row 3): text"),
        ("id,country,capital,points\n1,Peru,Lima,2\n1,Chad,X,1\n", "(rows.csv row 3): the task id 'q-1' is used twice"),
        ("id,country,capital,points\n1,Peru,Lima,2\n2,USA,Washington, D.C.,1\n", "row 3: more cells than columns"),
        ("id,country,points\n1,Peru,2\n", "no column 'capital'"),
        ("id,country,capital,points\n", "no rows"),
    ],
)
def test_errors_in_cases_name_the_row(problems, rows, cause):
    assert cause in problems(CASES, rows=rows)[0]


def test_a_folder_holds_rubrics_beside_their_inputs(tmp_path):
    rubric = HEAD + "  - {id: a, fact: F.}\ninputs: [bad.json, gone.csv]\n"
    write_files(
        tmp_path,
        {"a/r.yaml": rubric, "a/bad.json": "{", "a/data.json": "[1]", "b.YML": rubric.replace("id: t", "id: u")},
    )
    suite = load_rubrics([tmp_path])
    assert list(suite.tasks) == ["t", "u"]
    assert f"{tmp_path}/a/r.yaml:5: the input gone.csv is absent; the judge is told so" in suite.warnings


def test_five_thousand_nodes_load(load):
    groups = [{"id": f"g{g}", "checkpoints": [{"id": f"{g}.{n}", "fact": "F."} for n in range(49)]} for g in range(100)]
    (task,) = load(yaml.dump({"id": "t", "goal": "G.", "checkpoints": groups}, Dumper=yaml.CSafeDumper))
    assert len(list(task.walk())) == 5000


KEYS = st.sampled_from([*CHECKPOINT_KEYS, *TASK_KEYS, "type", "text", "folder", 1])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.floats() | st.sampled_from(["", "a", "b", "contains", "3"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, ANYTHING, max_size=2), st.lists(st.dictionaries(KEYS, ANYTHING, max_size=4), max_size=3))
def test_any_data_is_a_task_or_a_list_of_faults(tmp_path_factory, task, leaves):
    data = {"id": "t", "goal": "G.", "checkpoints": [{"id": "a", "fact": "F.", **leaf} for leaf in leaves], **task}
    with suppress(Invalid):
        assert build_task(data, tmp_path_factory.getbasetemp()).checkpoints
