import io

import pytest
from openpyxl import Workbook

from gta_grader.checks import parse_check
from gta_grader.evidence import limits
from gta_grader.model import CannotGrade


@pytest.mark.parametrize(
    ("text", "work", "met"),
    [
        ("OR", "Sorry, no record found.", False),
        ("OR", "The state is OR", True),
        ("beta", r'{"note": "alpha\nbeta"}', True),
        ("12", "112 units", False),
        ("12", "12.5 units", False),
        ("12", "3.12 units", False),
        ("12", "12,500 units", False),
        ("12", "12\u00a0500 units", False),
        ("12", "12.000 Stück", False),
        ("12", "We sold 12.", True),
        ("12", "112 and then 12kg", True),
        ("12", "See p.12", True),
        ("5", "only .5 left", False),
        ("3", "Q3", False),
        ("-300", "200-300", False),
        ("-300", "a change of −300", True),
        ("412,900", "1,412,900", False),
        ("412,900", "412,900,000", False),
        ("412,900", "412,900.50", False),
        ("412,900", "$412,900.00", True),
        ("412,900", "412, 900", False),
        ("412,900", "412\t900", False),
        ("412,900", "412,900¹", True),
        ("412 900", "412\u202f900 €", True),
        ("412 900", "1 412 900", False),
        ("Total: 412,900", "**Total:**   412,900", True),
        ("total revenue grew", "_Total_\n  `revenue`\n\n***grew***", True),
        ("a big red dog", "**a big *red* dog**", True),
        ("234", "2*3*4", False),
        ("user_id", "the _user_id_ column", True),
        ("id", "user_id", False),
        ("$5", r"costs \$5", True),
        ('it\'s "final" - really', "It’s “ﬁnal”—really", False),
        ('it\'s "final"', "It’s “ﬁnal”", True),
        ("2020-2024", "2020 – 2024", True),
        ("year-end", "year-\nend", True),
        ("cooperate", "co\u00adoperate", True),
        ("café", "CAFE\u0301", True),
        ("cafe", "café", False),
        ("straße", "STRASSE", True),
        ("CO2", "CO₂", True),
        ("C++", "I write C++17", True),
        ("收入", "总收入为412元", True),
        ("412", "总收入为412元", True),
        ("收入为 412", "总收\n入为４１２元", True),
        ("서울", "서울은 크다", True),
        ("कम", "कमी", False),
        ("Kettle 12", "| Kettle | 12 |", True),
        ("name,total", "name\ttotal", True),
        ("a,b", "| a    | b |", True),
        ("name,total", "name total", False),
        ("Kettle,12,300", "Kettle\t12\t300", True),
        ("Kettle,,300", "Kettle\t\t300", True),
        ("red, green", "red,\ngreen", True),
    ],
)
def test_contains_reads_as_a_person_does(check, text, work, met):
    assert check("contains", {"a.txt": work}, text=text).credit is met


@pytest.mark.parametrize("lines", [2_000, 100_000])
def test_the_last_line_of_a_long_file_counts(check, lines):
    work = "Nothing to see here.\n" * lines + "Final total: 7731"
    finding = check("contains", {"report.txt": work}, text="final total: 7731")
    assert (finding.credit, finding.file, finding.location) == (True, "report.txt", f"line {lines + 1}")
    assert finding.observed == '"Final total: 7731"'


def test_a_phrase_may_cross_passages(check):
    finding = check("contains", {"a.txt": "x" * 2_000 + " net\nprofit rose"}, text="net profit")
    assert finding.credit
    assert "net profit rose" in finding.observed


def test_a_miss_names_the_files_and_the_nearest_text(check):
    finding = check("contains", {"a.txt": "Nothing.", "b.txt": "Intro\nTotal: 412,800"}, text="Total: 412,900")
    assert (finding.credit, finding.file, finding.location) == (False, "b.txt", "line 2")
    assert (
        finding.observed
        == 'b.txt: not found; the nearest is "Total: 412,800"; a.txt: not found; the text reads "Nothing."'
    )


def test_with_each_every_file_must_meet_it(check):
    files = {"a.txt": "Acme", "b.txt": "Other"}
    assert check("contains", files, text="acme").credit
    assert check("contains", files, text="acme", each=True).file == "b.txt"
    assert not check("contains", files, text="acme", each=True).credit
    assert check("contains", files, text="acme", each=True, path="a.*").credit


def test_the_final_message_counts_when_named_or_alone(check):
    assert check("contains", {}, final="Done: 42", text="42").credit
    assert not check("contains", {"a.txt": "x"}, final="Done: 42", text="42").credit
    assert check("contains", {"a.txt": "x"}, final="Done: 42", text="42", path="final.txt").credit


def test_regex_anchors_at_lines_and_keeps_letter_case(check):
    files = {"a.txt": "Title\nINV-0042\nEnd"}
    assert check("regex", files, pattern=r"^INV-\d{4}$").location == "line 2"
    assert not check("regex", files, pattern=r"^inv-\d{4}$").credit
    assert check("regex", files, pattern=r"(?i)^inv-\d{4}$").credit


def test_a_runaway_pattern_is_ungraded(check, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.1)
    with pytest.raises(CannotGrade, match=r"a\.txt: the pattern passed the limit of 0\.1 s"):
        check("regex", {"a.txt": "a" * 60 + "!"}, pattern=r"^(a|aa)+$")


@pytest.mark.parametrize("target", [{"text": "TODO"}, {"pattern": r"\bTODO\b"}])
@pytest.mark.parametrize(
    ("files", "met"),
    [
        ({"a.txt": "Done."}, True),
        ({"a.txt": "Done.", "b.txt": "TODO: chart"}, False),
        ({"a.txt": "Done.", "b.txt": ""}, True),
        ({"a.txt": " \n"}, False),
        ({}, False),
    ],
)
def test_absent_needs_text_to_be_absent_from(check, target, files, met):
    assert check("absent", files, **target).credit is met


@pytest.mark.parametrize(("text", "found"), [("test rules", True), ("Test Plan", False), ("Secret", False)])
def test_contains_sees_the_names_of_visible_sheets(evidence_of, text, found):
    book = Workbook()
    book.active.title, book.active["A1"] = "Test Rules", 5
    hidden = book.create_sheet("Secret")
    hidden["A1"], hidden.sheet_state = 6, "hidden"
    book.save(data := io.BytesIO())
    evidence = evidence_of({"plan.xlsx": data.getvalue()})
    assert parse_check({"type": "contains", "text": text}, evidence.task.folder).run(evidence).credit == found
