import pytest

from gta_grader.checks import parse_check
from gta_grader.model import CannotGrade
from gta_grader.runtime import sandbox
from tests.conftest import write_files

TESTS = """
from solution import double

def test_two():
    assert double(2) == 4

def test_three():
    assert double(3) == 6
"""


@pytest.mark.needs("bwrap")
def test_a_command_sees_the_work_the_inputs_and_the_files_it_names(check):
    finding = check(
        "command",
        {"src/total.py": "print(sum(map(int, open('n.txt'))))"},
        final="Done",
        inputs={"n.txt": "1\n2\n"},
        beside={"tests/want.txt": "3\n", "rubric.yaml": "secret"},
        run="python src/total.py | diff - tests/want.txt && grep Done final.txt && ! test -e rubric.yaml",
        files=["tests"],
    )
    assert (finding.credit, finding.observed) == (1, "1 of 1 succeeded.")


@pytest.mark.needs("bwrap")
def test_each_command_earns_its_share_on_a_fresh_copy(check):
    finding = check("command", {"a.txt": "x"}, run=["rm a.txt", "test -f a.txt", "echo 100% passed; exit 2", "true"])
    assert finding.credit == 0.75
    assert "exit status 2, after '100% passed'" in finding.observed


@pytest.mark.needs("bwrap")
def test_the_submission_is_left_as_it_was(evidence_of):
    evidence = evidence_of({"a.txt": "mine"})
    assert parse_check({"type": "command", "run": "echo > a.txt; touch b"}, evidence.task.folder).run(evidence).credit
    kept = evidence.submission.files["a.txt"]
    assert (kept.read_text(), list(kept.parent.iterdir())) == ("mine", [kept])


@pytest.mark.needs("bwrap")
def test_a_deliverable_cannot_replace_the_authors_test(check):
    work = {"test.sh": "exit 0", "go.sh": "echo 'exit 0' > test.sh"}
    assert not check("command", work, beside={"test.sh": "exit 1"}, files=["test.sh"], run="./go.sh; sh test.sh").credit


@pytest.mark.needs("bwrap")
def test_a_time_out_is_a_zero(check):
    finding = check("command", {"a.sh": "sleep 30"}, run=["true", "sh a.sh"], seconds=1)
    assert (finding.credit, finding.observed) == (0, "`sh a.sh` passed the limit of 1 s")


def test_no_work_earns_nothing(check):
    assert not check("command", {}, run="true").credit
    assert not check("command", {"a.txt": "x"}, run="true", path="*.py").credit


@pytest.mark.needs("bwrap")
def test_a_missing_program_is_ours_only_if_the_author_called_it(check):
    with pytest.raises(CannotGrade, match="needs no-such-tool"):
        check("command", {"a.txt": "x"}, run="no-such-tool a.txt")
    assert not check("command", {"a.sh": "no-such-tool"}, run="sh a.sh").credit
    assert not check("command", {"a.txt": "x"}, run="./build.sh").credit


def test_without_a_sandbox_the_leaf_waits_for_leave(check, monkeypatch):
    monkeypatch.setattr(sandbox, "why_no_sandbox", lambda: "no bubblewrap")
    with pytest.raises(CannotGrade, match="--allow-unsandboxed"):
        check("command", {"a.txt": "x"}, run="test -f a.txt")
    assert check("command", {"a.txt": "x"}, run="test -f a.txt", allow_unsandboxed=True).credit == 1


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("solution", "credit", "observed"),
    [
        ("def double(n): return 2 * n", 1, "2 of 2"),
        ("def double(n): return n * n", 0.5, "test_three: AssertionError at t.py:8: assert double(3) == 6"),
        ("def double(n): return undefined", 0, "NameError"),
        ("def double(n) return", 0, "SyntaxError"),
        ("def triple(n): pass", 0, "ImportError"),
        ("raise SystemExit(0)", 0, "SystemExit"),
        ("import os, sys; print(sys.stdin.read(), '[1, \"\"]', flush=True); os._exit(0)", 0, "ended early"),
        (None, 0, "No module named 'solution'"),
    ],
)
def test_python_gives_the_share_of_tests_passed(check, solution, credit, observed):
    work = {"solution.py": solution} if solution else {"notes.txt": "x"}
    finding = check("python", work, beside={"t.py": TESTS}, file="t.py", modules=["solution"])
    assert finding.credit == credit
    assert observed in finding.observed


@pytest.mark.needs("bwrap")
def test_a_test_may_return_its_own_credit(check):
    tests = "import csv\ndef test_a(): return 0.5\ndef test_b(): return False\ndef test_c(): return csv.QUOTE_ALL == 1"
    assert check("python", {"csv.py": "QUOTE_ALL = 9"}, beside={"t.py": tests}, file="t.py").credit == 0.5


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(("body", "cause"), [("assert totl == 1", "NameError"), ("return 85", "returned 85")])
def test_a_fault_in_the_authors_test_is_ungraded(check, body, cause):
    with pytest.raises(CannotGrade, match=f"test_a is itself at fault: .*{cause}"):
        check("python", {"a.txt": "x"}, beside={"t.py": f"def test_a(): {body}"}, file="t.py")


def test_the_fingerprint_follows_the_authors_files(tmp_path):
    def fingerprint(content):
        (tmp_path / "tests").mkdir(exist_ok=True)
        (tmp_path / "tests/a.sh").write_text(content)
        return parse_check({"type": "command", "run": "sh tests/a.sh", "files": ["tests"]}, tmp_path).fingerprint()

    assert fingerprint("exit 0") == fingerprint("exit 0") != fingerprint("exit 1")


def test_inputs_from_outside_the_rubrics_folder_lie_where_the_agent_had_them(grade_task, tmp_path):
    write_files(tmp_path.with_name(f"{tmp_path.name}-data"), {"2024/orders.csv": "a\n1"})
    leaves = [{"id": "a", "check": {"type": "command", "run": f"test -f {tmp_path.name}-data/2024/orders.csv"}}]
    assert grade_task(leaves, {"a.txt": "Done."}, task={"inputs": [f"../{tmp_path.name}-data"]}).score == 10
