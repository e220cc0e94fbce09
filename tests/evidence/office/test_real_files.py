import json
from functools import cache

import pytest

from gta_grader.evidence import Source
from gta_grader.evidence.readers.office import slides, word, workbook
from gta_grader.evidence.readers.office.references import area_of
from gta_grader.model import BrokenDeliverable
from tests.evidence.office.builders import hidden_text

READERS = {".docx": word, ".xlsx": workbook, ".pptx": slides}


@cache
def read(path):
    return READERS[path.suffix].read(Source(path, path.name))


def collapsed(text):
    return " ".join(text.split())


def office_rows(path):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    return [(path.parent / row["file"], row) for row in rows if row["file"][-5:] in READERS]


@pytest.mark.needs("tesseract")
def test_documents_with_known_contents(shared):
    facts = json.loads((shared / "documents/facts.json").read_text())
    for name in [name for name in facts if name[-5:] in READERS]:
        path = shared / "documents/files" / name
        if facts[name]["broken"]:
            with pytest.raises(BrokenDeliverable):
                read(path)
            continue
        text, hidden = collapsed(read(path).text), collapsed(hidden_text(read(path)))
        assert [fact for fact in facts[name]["visible"] if fact not in text] == []
        assert [fact for fact in facts[name]["hidden"] if fact in text or fact not in hidden] == []


def test_every_fact_of_the_real_deliverables_is_found(shared):
    rows = office_rows(shared / "corpus/gdpval/facts.jsonl")
    assert len(rows) > 250
    assert [row for path, row in rows if collapsed(row["text"]) not in collapsed(read(path).text)] == []


def shown_at(document, sheet, cell):
    """In the text or, for a hidden column, apart from it."""
    row, column, *_ = area_of(cell)
    for passage in (*document.passages, *document.hidden):
        lines = passage.text.split("\n")
        if passage.place == sheet and 0 <= row - passage.start < len(lines):
            yield from filter(None, lines[row - passage.start].split("\t")[column - 1 : column])


def test_every_formula_cell_of_the_real_workbooks_has_its_value(shared):
    for path, row in office_rows(shared / "corpus/gdpval/cells.jsonl"):
        (shown,) = shown_at(read(path), row["sheet"], row["cell"])
        if row["shown"].startswith("#"):
            assert shown.startswith("#"), row
        elif shown != collapsed(row["shown"]):  # LibreOffice lends a cell with no format that of its operands.
            assert float(shown) == pytest.approx(row["value"]), row
