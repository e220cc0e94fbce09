"""Follows each recipe of docs/extending.md."""

import json
import runpy
import sys
import tomllib

import pytest

from gta_grader import InputError
from gta_grader.checks import check_class, check_names, registry
from gta_grader.evidence import kinds, readers
from gta_grader.suites import importers, load_rubrics
from tests.conftest import write_files
from tests.test_docs import blocks

CHECK, AGENT, SUITE, READER = blocks("docs/extending.md", "python")


@pytest.fixture
def add_module(tmp_path, monkeypatch):
    """Saves an example in a package, under the name that its first line gives."""

    def add(package, example):
        name = example.partition(".py\n")[0].rpartition("/")[2]
        write_files(tmp_path / "added", {f"{name}.py": example})
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path / "added")])
        monkeypatch.delitem(sys.modules, f"{package.__name__}.{name}", raising=False)

    return add


def scores(result):
    return [one.score for one in result.checkpoints]


def test_a_check(tmp_path, monkeypatch, grade_task):
    ((group, named),) = tomllib.loads(*blocks("docs/extending.md", "toml"))["project"]["entry-points"].items()
    points = f"[{group}]\nline_length = {named['line_length']}\nlost = my_checks:Lost"
    write_files(tmp_path / "site", {"my_checks.py": CHECK, "my_checks-1.dist-info/entry_points.txt": points})
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(registry, "_plug_ins", registry._plug_ins.__wrapped__)
    assert "line_length" in check_names()
    leaves = [{"id": most, "check": {"type": "line_length", "max": most}} for most in (3, 4)]
    assert scores(grade_task(leaves, {"a.txt": "abcd"})) == [0, 10]
    with pytest.raises(LookupError, match="failed to load"):
        check_class("lost")


def test_an_agent(tmp_path, monkeypatch):
    leaves = [{"id": name, "check": {"type": "contains", "text": name}} for name in ("orders.csv", "other.csv")]
    task = {"id": "t", "goal": "List the files.", "inputs": ["orders.csv"], "checkpoints": leaves}
    write_files(tmp_path, {"rubric.yaml": json.dumps(task), "orders.csv": "a\n1", "my_agent.py": AGENT})
    monkeypatch.chdir(tmp_path)
    (result,) = runpy.run_path("my_agent.py")["results"]
    assert (result.run, scores(result)) == ("lister", [10, 0])


def test_a_suite(tmp_path, monkeypatch, add_module):
    add_module(importers, SUITE)
    quiz = importers._Importer("quiz", {"quiz_id", "points"})
    monkeypatch.setattr(importers, "_IMPORTERS", (*importers._IMPORTERS, quiz))
    row = "quiz_id: 7\npoints: [Names Lima, Is brief]\nquestion: "
    good, bad = write_files(tmp_path, {"good.yaml": f"{row}Peru's capital?", "bad.yaml": f"{row}' '"}).values()
    assert [one.requirement for one in load_rubrics([good]).tasks["7"].checkpoints] == ["Names Lima", "Is brief"]
    with pytest.raises(InputError, match=r"bad\.yaml:3: goal is blank"):
        load_rubrics([bad])


def test_a_reader(monkeypatch, add_module, grade_task):
    add_module(readers, READER)
    monkeypatch.setitem(kinds.KINDS, "subtitles", kinds.Kind("subtitles", "subtitles", isolated=False))
    monkeypatch.setitem(kinds._PROMISES, "srt", "subtitles")
    monkeypatch.setattr(kinds, "_TEXT_KINDS", kinds._TEXT_KINDS | {"subtitles"})
    cues = "1\r\n00:00:01,000 --> 00:00:02,000\r\nBoil the\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\nwater.\r\n"
    leaves = [
        {"id": name, "check": {"type": "contains", "text": "Boil the water", "path": name}}
        for name in ("a.srt", "b.srt")
    ]
    result = grade_task(leaves, {"a.srt": cues, "b.srt": "Boil the water"})
    assert scores(result) == [10, 0]
    assert result.checkpoints[0].location == "a.srt, 00:00:01"
