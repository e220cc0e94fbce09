import pytest

from gta_grader.evidence import limits
from gta_grader.model import CannotGrade
from tests.checks.samples import chart, docx


@pytest.mark.parametrize(
    ("name", "content", "observed"),
    [
        ("a.docx", b"", "empty"),
        ("a.docx", docx("Hello")[:900], ""),
        ("a.pdf", "Just text", "plain text"),
        ("a.txt", docx("Hello"), "not what its name says"),
        ("a.md", " \n", "white space"),
        ("a.png", chart([50])[:200], "damaged"),
    ],
    ids=["empty", "cut", "text", "docx", "blank", "picture"],
)
def test_a_broken_file_does_not_exist(check, name, content, observed):
    finding = check("file_exists", {name: content}, path=name)
    assert (finding.credit, finding.file) == (False, name)
    assert observed in finding.observed


def test_a_broken_file_does_not_spoil_a_good_one(check):
    work = {"a.docx": b"PK junk", "out/b.docx": docx("Total: 7")}
    assert check("file_exists", work, path="*.docx").file == "out/b.docx"
    assert check("contains", work, text="total: 7").credit
    assert not check("file_exists", work, path="*.docx", each=True).credit


def test_an_input_copied_unchanged_is_not_the_agents_work(check):
    finding = check("file_exists", {"result.csv": "a,b\n1,2"}, inputs={"in.csv": "a,b\n1,2"}, path="*.csv")
    assert (finding.credit, finding.observed) == (False, "only an input of the task, copied unchanged: result.csv")


def test_a_missing_file_lists_what_was_delivered(check):
    assert check("file_exists", {"a.md": "x"}, path="*.pdf").observed == "no file matches *.pdf; delivered: a.md"


@pytest.mark.parametrize(
    ("keys", "met"),
    [({"equals": 2}, True), ({"min": 3}, False), ({"max": 1}, False), ({"path": "*.tmp", "max": 0}, True)],
)
def test_file_count_counts_valid_files(check, keys, met):
    assert check("file_count", {"a.md": "x", "b/c.md": "y", "d.md": ""}, **keys).credit is met


def test_no_work_does_not_pass_a_ban(check):
    assert not check("file_count", {"a.md": ""}, path="*.tmp", max=0).credit


@pytest.mark.parametrize(
    ("type_", "keys"),
    [
        ("contains", {"text": "kettle"}),
        ("contains", {"text": "small", "each": True}),
        ("regex", {"pattern": "kettle"}),
        ("absent", {"text": "kettle"}),
        ("number", {"value": 7}),
        ("word_count", {"min": 5}),
        ("file_exists", {"path": "big.txt"}),
        ("file_count", {"min": 2}),
        ("no_error_cells", {}),
    ],
)
def test_what_we_could_not_read_is_never_held_against_the_agent(check, monkeypatch, type_, keys):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10)
    with pytest.raises(CannotGrade, match=r"big\.txt: .* past the limit"):
        check(type_, {"big.txt": "x " * 20, "small.txt": "small"}, **keys)


def test_an_unread_file_does_not_matter_once_another_decides(check, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10)
    work = {"big.txt": "x " * 20, "small.txt": "small"}
    assert check("contains", work, text="small").credit
    assert not check("absent", work, text="small").credit
    assert not check("contains", work, text="kettle", each=True).credit
    assert check("file_count", work, min=1).credit


def test_image_size(check):
    work = {"a.png": chart([50])}
    assert check("image_size", work, width=400, height={"max": 300}).credit
    assert check("image_size", work, width={"min": 401}).observed == "400 × 300 pixels"
    assert not check("image_size", work, width={"min": 401}).credit
    assert not check("image_size", {"a.txt": "x"}, width=400).credit


@pytest.mark.parametrize(
    ("picture", "met"),
    [(chart([50, 120, 250], (800, 600), "JPEG"), True), (chart([250, 120, 50]), False), (chart([]), False)],
    ids=["rescaled", "other", "blank"],
)
def test_image_similarity(check, picture, met):
    finding = check("image_similarity", {"a.jpg": picture}, beside={"r.png": chart([50, 120, 250])}, reference="r.png")
    assert finding.credit is met
