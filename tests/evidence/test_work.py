import pytest

from gta_grader.evidence.work import matches


@pytest.mark.parametrize(
    ("pattern", "name", "found"),
    [
        ("*.docx", "a/b/Report.DOCX", True),
        ("*.docx", "a.docx.bak", False),
        ("out/*.csv", "out/a.csv", True),
        ("out/*.csv", "out/deep/a.csv", False),
        ("out/*.csv", "x/out/a.csv", False),
        ("out/**/*.csv", "out/a.csv", True),
        ("out/", "out/deep/a.csv", True),
        ("./a.md", "deep/a.md", False),
        ("*.{md, txt}", "a.txt", True),
        ("report [final].md", "report [final].md", True),
    ],
)
def test_globs(pattern, name, found):
    assert matches(pattern, name) is found


def test_the_final_message_stands_in_only_when_there_are_no_files(evidence_of):
    with_files = evidence_of({"a.md": "x", "copy.csv": "1,2"}, final="Done.", inputs={"given.csv": "1,2"})
    assert [one.name for one in with_files.select(None)] == ["a.md"]
    assert [one.name for one in with_files.select("*.txt")] == []
    assert [one.name for one in with_files.select("final.txt")] == ["final.txt"]
    assert [one.name for one in evidence_of({}, final="Done.").select(None)] == ["final.txt"]
