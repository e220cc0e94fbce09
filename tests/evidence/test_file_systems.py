"""The whole command, on odd files, without the right to read, and with no room for temporary files."""

import json
import os
import socket
import subprocess
import sys
from io import BytesIO

import docx
import openpyxl
import pytest

from tests.conftest import write_files
from tests.evidence.samples import encoded, pdf, poster, say, zipped


def saying(text, path="*"):
    return {"id": text, "requirement": "It is said.", "check": {"type": "contains", "path": path, "text": text}}


def graded(folder, leaves, *walls, tasks=("t",), inputs=(), **environment):
    """Results by task. `walls` are options of bubblewrap, which also takes away the rights of root."""
    rubric = [{"id": name, "goal": "Write.", "inputs": list(inputs), "checkpoints": leaves} for name in tasks]
    (folder / "rubric.json").write_text(json.dumps(rubric))
    prefix = ["bwrap", "--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/", *walls] if walls else []
    command = [sys.executable, "-m", "gta_grader", "grade", "rubric.json", "run", "--out", "out", "--judge", "none"]
    done = subprocess.run(
        [*prefix, *command], cwd=folder, env=os.environ | environment, capture_output=True, timeout=200
    )
    assert done.returncode in (0, 3), done.stderr
    return {line["task"]: line for line in map(json.loads, (folder / "out/results.jsonl").read_bytes().splitlines())}


def scores(result):
    return [leaf["score"] for leaf in result["checkpoints"]]


def saved(document):
    document.save(data := BytesIO())
    return data.getvalue()


def workbook(formula):
    book = openpyxl.Workbook()
    book.active["A1"] = formula
    return saved(book)


def test_odd_names_and_special_files(tmp_path, monkeypatch):
    stems = [os.fsdecode(b"caf\xe9"), "two\nlines", "-rf", "x" * 250, "[a]*?{b,c}", "Zu\u0308rich", "~", "100%d #1"]
    makers = {"md": str, "pdf": lambda text: pdf(say(text)), "xlsx": lambda text: workbook(f'="{text}"'), "html": str}
    wanted = {f"{stem}.{suffix}": f"Kiln {n}{suffix}" for n, stem in enumerate(stems) for suffix in makers}
    folder = tmp_path / "run/t/files"
    write_files(folder, {name: makers[name.rpartition(".")[2]](text) for name, text in wanted.items()})
    os.mkfifo(folder / "pipe.md")
    (folder / "dangling.md").symlink_to("nothing")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "up").symlink_to(".")
    monkeypatch.chdir(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket.md")
    write_files(tmp_path / "given", {f"{stems[0]}.txt": "Given"})
    os.mkfifo(tmp_path / "given/pipe")
    (tmp_path / "given/loop").symlink_to("loop")
    result = graded(tmp_path, list(map(saying, [*wanted.values(), "Absent"])), inputs=["given"], PATH="")["t"]
    assert scores(result) == [10] * len(wanted) + [0]
    assert [flag["kind"] for flag in result["flags"]] == ["skipped_file"] * 5


@pytest.mark.needs("bwrap")
def test_what_may_not_be_read_is_ungraded_until_it_may(tmp_path):
    locked = {"file": "files/b/c.md", "large": "files/b/d.pdf", "folder": "files/b", "all": ".", "final": "final.txt"}
    files = {"files/a.md": "Kiln", "files/b/c.md": "Dock", "files/b/d.pdf": pdf(say("Oven")), "final.txt": "Done"}
    locked["listed"] = "files/b"
    for task in (*locked, "sound"):
        write_files(tmp_path / "run" / task, files)
    for task, name in locked.items():
        (tmp_path / "run" / task / name).chmod(0o400 if task == "listed" else 0)
    leaves = list(map(saying, ["Kiln", "Dock", "Oven"]))
    results = graded(tmp_path, leaves, "--", tasks=[*locked, "sound"])
    assert [scores(results[task]) for task in ("file", "large", "sound")] == [[10, None, 10], [10, 10, None], [10] * 3]
    for task in locked:
        assert 0 not in scores(results[task])
        assert any("Permission denied" in leaf["reason"] for leaf in results[task]["checkpoints"])
    for task, name in locked.items():
        (tmp_path / "run" / task / name).chmod(0o700)
    assert all(result["score"] == 10 for result in graded(tmp_path, leaves, "--", tasks=locked).values())


@pytest.mark.needs("bwrap", "soffice", "tesseract")
def test_a_full_temporary_disk_is_never_the_agents_zero_and_is_not_stored(tmp_path):
    illustrated = docx.Document()
    illustrated.add_picture(BytesIO(encoded(poster("Yard 5"))))
    files = {
        "Kiln 1": ("a.png", encoded(poster("Kiln 1"))),
        "Dock 2": ("b.zip", zipped({"b.txt": "Dock 2" + " " * 200_000})),
        "Oven 3": ("c.rtf", r"{\rtf1 Oven 3}"),
        "Shed 4.0": ("d.xlsx", workbook('="Shed "&TEXT(4,"0.0")')),
        "Yard 5": ("e.docx", saved(illustrated)),
    }
    write_files(tmp_path / "run/t", dict(files.values()))
    leaves = [saying(text, name) for text, (name, _) in files.items()]
    (small := tmp_path / "small").mkdir()
    result = graded(tmp_path, leaves, "--size", "65536", "--tmpfs", str(small), TMPDIR=str(small))["t"]
    assert scores(result) == [None] * 5
    assert all("TMPDIR" in leaf["reason"] for leaf in result["checkpoints"])
    assert scores(graded(tmp_path, leaves)["t"]) == [10] * 5
