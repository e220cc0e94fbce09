import json

import pytest
from pydantic import TypeAdapter

import gta_grader
from gta_grader.model.flags import NOTHING_TO_SCORE
from gta_grader.model.results import Flag, TaskResult
from tests.conftest import write_files


def contains(name, text, **more):
    return {"id": name, "requirement": f"It says {text}.", "check": {"type": "contains", "text": text}, **more}


@pytest.fixture
def grade_answers(tmp_path):
    """Grades {task: checkpoints} on {run: {task: final message}}, where a list of these is a run's trials."""

    def grade(trees, answers):
        tasks = [{"id": name, "goal": "Answer.", "checkpoints": tree} for name, tree in trees.items()]
        write_files(tmp_path, {"rubric.json": json.dumps(tasks)})
        runs = {}
        for place, (run, trials) in enumerate(answers.items()):
            for trial, said in enumerate(trials if isinstance(trials, list) else [trials]):
                folder = tmp_path / f"run{place}-{trial}"
                write_files(folder, {f"{task}/final.txt": text for task, text in said.items()})
                runs.setdefault(run, []).append(folder)
        return gta_grader.grade(tmp_path / "rubric.json", runs, out=tmp_path / "out", judge="none")

    return grade


@pytest.fixture
def mixed(grade_answers):
    """One run whose tasks 1 to 5 pass, fail, are missing, are incomplete and are left out."""
    checks = [contains("a", "apple", weight=3), contains("b", "pear")]
    trees = dict.fromkeys("1235", checks) | {"4": [checks[0], {"id": "style", "requirement": "It reads well."}]}
    results = grade_answers(
        dict(sorted(trees.items())), {"run": {"1": "apple pear", "2": "pear", "4": "apple", "5": "pear"}}
    )
    lines = list(results)
    lines[4].flags = (Flag(NOTHING_TO_SCORE, None, "the form has no field"),)
    lines[4].score, lines[4].bounds, lines[4].success = None, (0, 10), None
    rewrite(results, lines)
    return results


def rewrite(results, lines):
    dump = TypeAdapter(TaskResult).dump_json
    (results.out / "results.jsonl").write_bytes(b"\n".join([*map(dump, lines), b""]))
