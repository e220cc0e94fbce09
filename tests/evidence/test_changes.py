"""Files that change during grading, and reruns on files that have not."""

import os
from contextlib import closing

import pytest

from gta_grader.evidence import Evidence, FileChanged, Library, open_files, snapshot
from gta_grader.evidence import library as library_module
from gta_grader.runtime.store import Store
from gta_grader.runtime.workers import Workers
from tests.conftest import write_files
from tests.evidence.samples import pdf, say

PADDING = "\nNothing more." * 6_000
CONTENTS = {
    "a.pdf": lambda words: pdf(say(words)),
    "a.md": lambda words: (words + PADDING).encode(),
    "a.csv": lambda words: (words + PADDING * 14).encode(),
}


def rewrite(path, data):
    before = path.stat()
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path, data):
    path.with_name("new").write_bytes(data)
    path.with_name("new").replace(path)


def make_fifo(path, _):
    path.unlink()
    os.mkfifo(path)


CHANGES = [rewrite, replace, make_fifo, lambda path, _: path.unlink(), lambda path, _: path.write_bytes(b"")]


@pytest.fixture
def settled(monkeypatch):
    """Files count as written long ago."""
    monkeypatch.setattr(snapshot, "_SETTLING_NS", -(10**12))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", CONTENTS)
def test_a_changed_file_is_unread_and_nothing_is_stored_under_its_old_hash(tmp_path, library, name, change):
    old, new = (CONTENTS[name](f"{word} {CHANGES.index(change)}") for word in ("Kiln", "Dock"))
    files = write_files(tmp_path, {name: old})
    (exhibit,) = open_files(files, library)
    change(files[name], new)
    assert exhibit.document.unread == f"{name} changed or vanished during grading; grade again"
    with pytest.raises(FileChanged):
        exhibit.tables()
    assert "Kiln" in open_files(write_files(tmp_path / "again", {name: old}), library)[0].document.text


def test_a_change_in_the_middle_of_reading_is_noticed(tmp_path, library, monkeypatch, settled):
    files, call = write_files(tmp_path, {"a.pdf": pdf(say("Oven 1"))}), Workers.call

    def overtaken(*arguments, **options):
        replace(files["a.pdf"], b"%PDF-1.4 half written")
        return call(*arguments, **options)

    monkeypatch.setattr(Workers, "call", overtaken)
    document = open_files(files, library)[0].document
    assert (document.broken, "changed" in document.unread) == (None, True)


def test_a_write_that_moves_no_clock_is_noticed(tmp_path, library, monkeypatch):
    monkeypatch.setattr(snapshot, "_identity", lambda status: (status.st_size,))
    (exhibit,) = open_files(files := write_files(tmp_path, {"a.pdf": pdf(say("Oven 2"))}), library)
    rewrite(files["a.pdf"], pdf(say("Oven 3")))
    assert "changed" in exhibit.document.unread


def test_small_text_is_read_as_it_was_hashed(evidence_of):
    evidence = evidence_of({"a.md": "Kiln 412"})
    evidence.confirm()
    rewrite(evidence.files[0].source.path, b"Kiln 999")
    assert evidence.files[0].document.text == "Kiln 412"
    with pytest.raises(FileChanged, match=r"a\.md"):
        evidence.confirm()


def test_a_page_whose_style_sheet_changed_is_unread(evidence_of):
    evidence = evidence_of({"a.html": "<p>Oven 4</p>", "b.css": "p {}"})
    rewrite(evidence.files[1].source.path, b"p {display: none}")
    assert "b.css changed" in evidence.files[0].document.unread


def test_a_file_replaced_before_it_is_drawn_is_ungraded_and_then_right(grade_task, chat_server, tmp_path, monkeypatch):
    leaf, pictures = {"id": "a", "requirement": 'It says "Kiln".'}, Library.pictures

    def overtaken(library, source, *more):
        replace(source.path, pdf(say("Dock")))
        return pictures(library, source, *more)

    with monkeypatch.context() as patch:
        patch.setattr(Library, "pictures", overtaken)
        (first,) = grade_task([leaf], {"a.pdf": pdf(say("Kiln"))}, judge=chat_server).checkpoints
    assert (first.score, chat_server.requests) == (None, [])
    assert "a.pdf changed" in first.reason
    assert grade_task([leaf], {"a.pdf": pdf(say("Kiln"))}, judge=chat_server).score == 10
    assert grade_task([leaf], {"a.pdf": pdf(say("Dock"))}, judge=chat_server).score == 0


def test_a_rerun_neither_parses_nor_hashes_a_large_file_again(tmp_path, monkeypatch, settled):
    contents = {name: content("Kiln") for name, content in CONTENTS.items()}
    contents |= {
        "b.txt": PADDING,
        "damaged.pdf": b"%PDF-1.4 junk",
        "gap.html": "<script src=//cdn.invalid/a.js></script>",
    }
    files, store = write_files(tmp_path, contents), Store()

    def read():
        with closing(Library(store)) as library:
            return {one.name: (one.digest, one.document) for one in open_files(files, library)}

    first = read()
    assert first["gap.html"][1].gaps
    assert first["damaged.pdf"][1].broken
    monkeypatch.setattr(Library, "_attempt", None)
    monkeypatch.setattr(snapshot.hashlib, "file_digest", None)
    assert read() == first


def test_a_stored_hash_does_not_outlive_a_write(tmp_path, library, settled):
    files = write_files(tmp_path, {"a.md": "Kiln" + PADDING})
    assert "Kiln" in open_files(files, library)[0].document.text
    replace(files["a.md"], ("Dock" + PADDING).encode())
    assert "Dock" in open_files(files, library)[0].document.text


def test_few_readings_stay_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(library_module, "_PROVISIONAL_READINGS", 2)
    secret = "ghp_" + "a1B2" * 9
    files, store = (
        write_files(tmp_path, {f"{n}.txt": f"{n} {secret}{PADDING}" for n in range(5)}),
        Store(tmp_path / "s"),
    )
    with closing(store), closing(Library(store)) as library:
        assert all(secret in one.document.text for one in open_files(files, library))
        assert len(library._provisional) == 2
    assert secret.encode() not in (tmp_path / "s").read_bytes()


@pytest.mark.needs("bwrap")
def test_a_command_that_ran_on_a_changed_file_is_neither_scored_nor_stored(grade_task, monkeypatch):
    leaves = [{"id": "a", "requirement": "It is said.", "check": {"type": "command", "run": "grep Kiln a.md"}}]
    select = Evidence.select

    def overtaken(evidence, path):
        rewrite(evidence.files[0].source.path, b"Dock")
        return select(evidence, path)

    with monkeypatch.context() as patch:
        patch.setattr(Evidence, "select", overtaken)
        (first,) = grade_task(leaves, {"a.md": "Kiln"}).checkpoints
    assert (first.score, "a.md changed" in first.reason) == (None, True)
    assert grade_task(leaves, {"a.md": "Kiln"}).score == 10
