import json

import pytest

from gta_grader.evidence import open_files
from tests.evidence.samples import notes_of, words_of


def read(path, library):
    return open_files({path.name: path}, library)[0].document


@pytest.mark.needs("tesseract", "chromium", "ffmpeg")
def test_documents_with_known_contents(shared, library):
    faults = []
    for name, facts in json.loads((shared / "documents/facts.json").read_bytes()).items():
        if name.endswith((".docx", ".xlsx", ".pptx")) and not facts["broken"]:
            continue
        document = read(shared / "documents/files" / name, library)
        text, hidden = words_of(document.passages), words_of(document.hidden)
        faults += [(name, fact) for fact in facts["visible"] if fact not in text or fact in hidden]
        faults += [(name, fact) for fact in facts["hidden"] if fact not in hidden or fact in text + notes_of(document)]
        if bool(document.broken) != facts["broken"] or document.unread or document.gaps:
            faults.append((name, document.broken, document.unread, document.gaps))
    assert faults == []


def test_facts_in_pdfs_that_agents_made(shared, library):
    folder = shared / "corpus/gdpval"
    facts = [json.loads(line) for line in (folder / "facts.jsonl").read_bytes().splitlines()]
    facts = [fact for fact in facts if fact["kind"].startswith("pdf")]
    assert facts
    assert [fact for fact in facts if fact["text"] not in words_of(read(folder / fact["file"], library).passages)] == []
