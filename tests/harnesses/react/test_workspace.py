import io

import docx
import pytest

from tests.support.agent_scripts import attempt_in, calling


def test_any_file_is_read_as_a_reader_sees_it(react):
    document, data = docx.Document(), io.BytesIO()
    document.add_paragraph("Sales rose.")
    document.save(data)
    files = {"in/q3.docx": data.getvalue(), "bad.pdf": b"%PDF-1.7 cut"}
    played = react(calling(("list_files", {}), *(("read_file", {"path": name}) for name in files)), files=files)
    assert played.results[0] == f"bad.pdf (12 bytes)\nin/q3.docx ({len(data.getvalue())} bytes)"
    assert "Sales rose." in played.results[1]
    assert played.outcomes == ["ok", "ok", "error"]


def test_results_are_bounded_and_a_long_file_is_read_in_pages(react):
    pages = [("read_file", {"path": "a.txt", "offset": offset}) for offset in (0, 900)]
    calls = calling(*pages, ("run_command", {"command": "seq 100000"}))
    first, second, numbers = react(calls, files={"a.txt": "a" * 900 + "b" * 50}, result_size=1_000).results
    assert (first, second) == ("a" * 900 + "\n[Read on from offset 900, of 950.]", "b" * 50)
    assert len(numbers) < 1_100
    assert numbers.endswith("100000\n")


@pytest.mark.parametrize("folder", ["..", "{outside}", "link"])
def test_no_path_leaves_the_workspace(react, tmp_path, folder):
    attempt, folder = attempt_in(tmp_path), folder.format(outside=tmp_path)
    (tmp_path / "rubric.txt").write_text("412,900")
    (attempt.workspace / "link").symlink_to(tmp_path)
    path = {"path": f"{folder}/rubric.txt"}
    calls = ("read_file", path), ("write_file", {**path, "content": ""}), ("list_files", {"folder": folder})
    assert all("outside the workspace" in result for result in react(calling(*calls), attempt=attempt).results)
    assert (tmp_path / "rubric.txt").read_text() == "412,900"


@pytest.mark.needs("bwrap")
def test_commands_run_in_the_sandbox_without_the_key(react, tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "the-agents-own-key")
    (tmp_path / "rubric.txt").write_text("412,900")
    attempt = attempt_in(tmp_path, variables={"MINE": "the-agents-own-key", "REGION": "north"})
    commands = ['python -c "print(6 * 7)" > n.txt; echo "Exit code 9 [$MINE] $REGION"', "cat ../rubric.txt", "sleep 30"]
    calls = calling(*(("run_command", {"command": command}) for command in commands))
    played = react(calls, attempt=attempt, key_variable="MINE", tool_seconds=2)
    assert (attempt.workspace / "n.txt").read_text() == "42\n"
    assert played.outcomes == ["ok", "error", "error"]
    assert "[] north" in played.results[0]
    assert "No such file" in played.results[1]
    assert "limit of 2 s" in played.results[2]
