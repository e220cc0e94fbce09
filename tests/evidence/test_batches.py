"""Whole gradings, in which one file or one missing program must not cost the rest."""

import json
import os
import re
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

import gta_grader
from gta_grader.runtime.workers import Workers
from tests.conftest import write_files
from tests.evidence.office import builders
from tests.evidence.samples import pdf, say, zipped


def saying(text, path, name="a"):
    return {"id": name, "requirement": "It is said.", "check": {"type": "contains", "path": path, "text": text}}


@pytest.mark.parametrize(("fault", "cause"), [("/bin/sleep 600", "limit of 1 s"), ("kill -9 $PPID", "crashed")])
def test_a_reader_that_hangs_or_crashes_costs_one_file(grade_task, tmp_path, monkeypatch, fault, cause):
    write_files(tmp_path, {"bin/ffprobe": f"#!/bin/sh\n{fault}"})["bin/ffprobe"].chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    call = Workers.call

    def hurried(workers, function, *arguments, seconds):
        is_hanging = "readers.media" in str(arguments) and "sleep" in fault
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


def judged(text, name="a", **more):
    return {"id": name, "requirement": f'It says "{text}".', **more}


@pytest.mark.parametrize("size", [40_000, 2_000_000])
def test_the_last_line_of_a_long_report_reaches_the_judge(grade_task, chat_server, size):
    report = "".join(f"Entry {n:06} was reviewed in the usual way, and stands.\n" for n in range(size // 55))
    (leaf,) = grade_task(
        [judged("Final total: 7731")], {"report.md": report + "Final total: 7731"}, judge=chat_server
    ).checkpoints
    is_cut = size > 1_000_000
    assert (leaf.score, "excerpts" in leaf.flags, "Shown in part" in chat_server.requests[0].text) == (
        10,
        is_cut,
        is_cut,
    )


def test_what_lies_inside_containers_reaches_the_judge_with_its_place(grade_task, chat_server, monkeypatch):
    monkeypatch.setenv("PATH", "")
    deck, box = pptx.Presentation(), [1_000_000] * 4
    slides = [deck.slides.add_slide(deck.slide_layouts[6]).shapes for _ in range(3)]
    slides[0].add_table(1, 1, *box).table.cell(0, 0).text = "Kiln 412"
    slides[1].add_group_shape().shapes.add_textbox(*box).text = "Dock 9"
    (data := CategoryChartData()).categories = ["North", "South"]
    data.add_series("Share", [58.5, 41.5])
    pie = next(slides[2].add_chart(XL_CHART_TYPE.PIE, *box, data).chart.element.iter("{*}pieChart"))
    pie.tag = pie.tag.replace("pieChart", "pie3DChart")
    deck.save(saved := BytesIO())
    files = {"deck.pptx": saved.getvalue(), "out.zip": zipped({"a/notes.txt": "Oven 77"})}
    leaves = [judged(text, text) for text in ("Kiln 412", "Dock 9", "58.5", "Oven 77")]
    found = grade_task(leaves, files, judge=chat_server).checkpoints
    assert [leaf.score for leaf in found] == [10] * 4
    places = ["slide 1", "slide 2", "slide 3, chart 1", "a/notes.txt, line 1"]
    assert [leaf.quotes[0].location for leaf in found] == places


@pytest.mark.needs("soffice")
def test_eight_tasks_are_laid_out_at_once(tmp_path, chat_server):
    for number in range(8):
        (document := docx.Document()).add_paragraph(f"Plan {number}")
        (tmp_path / f"run/{number}").mkdir(parents=True)
        document.save(tmp_path / f"run/{number}/plan.docx")
    rubric = [{"id": str(n), "goal": "Plan.", "checkpoints": [judged(f"Plan {n}", visual=True)]} for n in range(8)]
    (tmp_path / "t.json").write_text(json.dumps(rubric))
    results = gta_grader.grade(
        tmp_path / "t.json", tmp_path / "run", out=tmp_path / "out", judge="scripted", base_url=chat_server.url
    )
    assert [result.score for result in results] == [10] * 8
    assert [request.pictures for request in chat_server.requests] == [1] * 8


@pytest.mark.parametrize(("stored", "has_engine"), [("", True), ("7", True), ("", False)])
def test_a_formula_is_recomputed_or_else_shown(grade_task, chat_server, tmp_path, monkeypatch, stored, has_engine):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["A3"] = 40, 2, "=A1+A2"
    store = {"xl/worksheets/sheet1.xml": lambda xml: re.sub("</f><v ?(/>|></v>)", f"</f><v>{stored}</v>", xml)}
    source = builders.patched(builders.saved(book, tmp_path / "a.xlsx"), store)
    monkeypatch.setenv("PATH", "")
    if not has_engine:
        write_files(tmp_path / "broken", {"ironcalc.py": ""})
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
    leaves = [saying("42", "*.xlsx"), judged("=A1+A2", "b")]
    assert [leaf.score for leaf in grade_task(leaves, {"a.xlsx": source.path}, judge=chat_server).checkpoints] == [
        10 if has_engine else None,
        10,
    ]
