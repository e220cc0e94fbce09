"""Whole gradings, in which one file or one missing program must not cost the rest."""

import json
from io import BytesIO

import docx
import pytest

import gta_grader
from gta_grader.runtime.workers import Workers
from tests.conftest import write_files
from tests.evidence.samples import pdf, say


def saying(text, path, name="a"):
    return {"id": name, "requirement": "It is said.", "check": {"type": "contains", "path": path, "text": text}}


@pytest.mark.parametrize(("fault", "cause"), [("/bin/sleep 600", "limit of 1 s"), ("kill -9 $PPID", "crashed")])
def test_a_reader_that_hangs_or_crashes_costs_one_file(grade_task, tmp_path, monkeypatch, fault, cause):
    write_files(tmp_path, {"bin/ffprobe": f"#!/bin/sh\n{fault}"})["bin/ffprobe"].chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    call = Workers.call

    def hurried(workers, function, *arguments, seconds):
        is_hanging = "media" in arguments[0] and "sleep" in fault
        return call(workers, function, *arguments, seconds=1 if is_hanging else seconds)

    monkeypatch.setattr(Workers, "call", hurried)
    files = {"a.wav": b"RIFF\0\0\0\0WAVE", "b.pdf": pdf(say("Kiln 412"))}
    lost, kept = grade_task([saying("Kiln", "*.wav"), saying("Kiln", "*.pdf", "b")], files).checkpoints
    assert (lost.score, kept.score) == (None, 10)
    assert cause in lost.reason


def test_junk_under_an_archives_name_leaves_a_zero_a_zero(grade_task):
    files = {"a.md": "Nothing", "b.7z": b"7z\xbc\xaf\x27\x1cjunk", "c.rar": b"Rar!\x1a\x07\0junk"}
    assert grade_task([saying("Kiln", "*")], files).score == 0


def test_without_libreoffice_only_the_layout_is_ungraded(grade_task, chat_server, monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = docx.Document()
    document.add_paragraph("Kiln 412")
    document.save(data := BytesIO())
    leaves = [saying("Kiln 412", "*.docx"), {"id": "b", "requirement": "It is well laid out.", "visual": True}]
    wording, layout = grade_task(leaves, {"plan.docx": data.getvalue()}, judge=chat_server).checkpoints
    assert (wording.score, layout.score) == (10, None)
    assert "apt-get install libreoffice" in layout.reason


def test_the_harnesss_log_earns_nothing_and_the_run_is_left_as_it_was(tmp_path):
    files = {"t/files/report.md": "No figures yet.", "t/agent.log": "Budget: 900\n" * 250_000}
    write_files(tmp_path / "run", files)
    rubric = {"id": "t", "goal": "Plan.", "checkpoints": [saying("Budget: 900", "*")]}
    (tmp_path / "t.json").write_text(json.dumps(rubric))
    (result,) = gta_grader.grade(tmp_path / "t.json", tmp_path / "run", out=tmp_path / "out", judge="none")
    assert result.score == 0
    left = [path for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert {path.relative_to(tmp_path / "run").as_posix(): path.read_text() for path in left} == files
