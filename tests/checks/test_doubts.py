"""Misses that may be the grader's doing are ungraded, and plain ones stay zeros."""

from io import BytesIO

import pytest
from docx import Document
from PIL import Image, ImageDraw, ImageFont

from gta_grader.checks.language.misreading import doubt_near_miss
from gta_grader.evidence import Passage
from gta_grader.model import CannotGrade
from tests.checks.samples import chart, docx, saved
from tests.conftest import ROOT


def outcome(check, *arguments, **keys):
    try:
        return float(check(*arguments, **keys).credit)
    except CannotGrade:
        return None


@pytest.mark.parametrize(
    ("wanted", "heard", "is_near"),
    [
        ("Dental", "Thank you for calling Green Park Mental.", True),
        ("Green Park Dental", "calling Greenpark dentle", True),
        ("press 2", "press two", True),
        ("press 2", "press to", True),
        ("15", "wait fifty minutes", True),
        ("96,200", "96.2O0", True),
        ("96,200", "98,200", True),
        ("Tuesday", "from Monday to Friday", False),
        ("press 2", "press 3", False),
        ("14 March 2026", "15 March 2026", False),
        ("2", "to the door", False),
        ("cat", "car", False),
    ],
)
def test_what_counts_as_a_near_miss(wanted, heard, is_near):
    doubt_near_miss([wanted], [Passage(heard)])
    try:
        doubt_near_miss([wanted], [Passage(heard, is_recognised=True)])
    except CannotGrade:
        assert is_near
    else:
        assert not is_near


@pytest.fixture(scope="module")
def sign():
    image = Image.new("RGB", (900, 300), "white")
    text = "Green Park Mental\nTickets cost 380 dollars\nOpen 14 March 2026"
    ImageDraw.Draw(image).text((30, 30), text, "black", ImageFont.load_default(48), spacing=24)
    image.save(data := BytesIO(), "PNG")
    return data.getvalue()


def with_picture(picture):
    document = Document()
    document.add_paragraph("Our sign")
    document.add_picture(BytesIO(picture))
    return saved(document)


@pytest.mark.needs("tesseract")
@pytest.mark.parametrize(
    ("type_", "keys", "expected"),
    [
        ("contains", {"text": "Dental"}, None),
        ("contains", {"text": "Surgery"}, 0),
        ("absent", {"text": "Dental"}, None),
        ("regex", {"pattern": "(?i)park dental"}, None),
        ("regex", {"pattern": "15 March"}, 0),
        ("headings", {"headings": "Green Park Dental"}, None),
        ("number", {"value": 330, "near": "tickets"}, None),
        ("number", {"value": 380, "near": "pickets"}, None),
        ("number", {"value": 450, "near": "tickets"}, 0),
        ("number", {"value": 14, "near": "tickets"}, 0),
        ("date", {"value": "2028-03-14"}, None),
        ("date", {"value": "2026-03-15"}, 0),
    ],
)
def test_a_near_miss_in_a_picture_is_ungraded(check, sign, type_, keys, expected):
    assert outcome(check, type_, {"a.png": sign}, **keys) == expected


def test_wherever_the_words_were_recognised(check, sign):
    Image.open(BytesIO(sign)).save(scan := BytesIO(), "PDF", resolution=150)
    greeting = ROOT / "fixtures/good/phone-greeting/files/greeting.mp3"
    assert outcome(check, "contains", {"a.docx": with_picture(sign)}, text="Dental") is None
    assert outcome(check, "contains", {"a.pdf": scan.getvalue()}, text="Dental") is None
    assert outcome(check, "contains", {"a.mp3": greeting}, text="Green Park Rental") is None
    assert outcome(check, "contains", {"a.docx": docx("Mental")}, text="Dental") == 0


OUTSIDE = "<script src=https://cdn.invalid/react.js></script>"


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(
    ("type_", "keys", "alone", "with_outside_script"),
    [
        ("html", {"selector": "h1"}, 1, 1),
        ("html", {"selector": "#root"}, 1, 1),
        ("html", {"selector": "#root", "has_text": True}, 0, None),
        ("html", {"selector": "h1", "has_text": True}, 1, 1),
        ("html", {"selector": ".error", "max": 0}, 1, None),
        ("contains", {"text": "Basket"}, 0, None),
    ],
)
def test_a_miss_on_a_page_whose_script_we_blocked_is_ungraded(check, type_, keys, alone, with_outside_script):
    page = "<h1>Shop</h1><div id=root style='height: 9em'></div>"
    assert outcome(check, type_, {"a.html": page}, **keys) == alone
    assert outcome(check, type_, {"a.html": OUTSIDE + page}, **keys) == with_outside_script


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("work", "run", "keys", "expected"),
    [
        ({}, "! nosuchprog", {}, None),
        ({}, "nosuchprog 2>/dev/null | cat", {}, None),
        ({}, "! timeout 5 nosuchprog", {}, None),
        ({}, "! command -v nosuchprog", {}, 1),
        ({}, "cat < absent.txt", {}, 0),
        ({"a.py": "import os, nosuchpackage"}, "python a.py", {}, None),
        ({"a.py": "import nosuchpackage"}, "python a.py", {"modules": ["nosuchpackage"]}, 0),
        ({"a.py": "import parts", "old/parts.py": "x = 1"}, "python a.py", {}, 0),
        ({"a.py": "import utils"}, "python a.py", {}, 0),
        ({"a.py": "import os.nothing"}, "python a.py", {}, 0),
        ({"a.py": "exit(\"No module named 'nosuchpackage'\")"}, "python a.py", {}, 0),
        ({}, "python -m solution", {}, 0),
        ({}, "python -m nosuchtool", {"modules": ["solution"]}, None),
    ],
)
def test_what_this_machine_lacks_is_not_the_agents_failure(check, work, run, keys, expected):
    assert outcome(check, "command", {"notes.txt": "x", **work}, run=run, **keys) == expected


@pytest.mark.needs("bwrap")
def test_a_package_is_missed_by_python_tests_too_unless_the_goal_asks_for_it(check):
    work, tests = {"solution.py": "import totals"}, {"t.py": "import solution\ndef test_a(): pass"}
    with pytest.raises(CannotGrade, match="needs totals: install it"):
        check("python", work, beside=tests, file="t.py", modules=["solution"])
    assert outcome(check, "command", work, goal="Write solution.py and totals.py.", run="python solution.py") == 0


@pytest.mark.parametrize(("kind", "expected"), [("any", [1, 1, 0]), ("chart", [1, None, 0]), ("picture", [0, 1, 0])])
def test_graphics_cannot_tell_whether_a_picture_is_a_chart(check, kind, expected):
    reports = [ROOT / "fixtures/good/sales-review/files/q3-review.docx", with_picture(chart([9])), docx("A chart")]
    assert [outcome(check, "graphics", {"a.docx": report}, kind=kind) for report in reports] == expected
    assert outcome(check, "graphics", {"a.md": "![chart](a.png)"}, kind=kind) is None
