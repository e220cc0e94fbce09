import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import gta_grader
from gta_grader import CannotRun, InputError, Turn
from gta_grader.cli import main
from gta_grader.runtime import sandbox
from gta_grader.runtime.watching import Limits
from tests.conftest import write_files

SAYS_DONE = {"id": "done", "requirement": "It is finished.", "check": {"type": "contains", "text": "done"}}


def task(name="t", goal="Do it.", checkpoints=(SAYS_DONE,), **more):
    return {"id": name, "goal": goal, "checkpoints": list(checkpoints), **more}


def rubric(*tasks):
    Path("rubric.json").write_text(json.dumps(list(tasks), indent=1))


def run(*agents, **options):
    return gta_grader.run("rubric.json", list(agents), out="out", judge="none", **options)


def cli(*arguments):
    return main(["run", "rubric.json", "--judge", "none", *arguments])


def kept(place, name="run.json"):
    text = Path("out/runs", place, name).read_text()
    return json.loads(text) if name == "run.json" else text


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr("gta_grader.harnesses.runner._WAITS", (0, 0))
    rubric(task())
    return tmp_path / "project"


def test_only_what_was_made_or_changed_is_collected(project):
    write_files(project, {"same.txt": "a", "data/edited.txt": "b", "../outside.txt": "c"})
    rubric(task(inputs=["same.txt", "data", "../outside.txt"]))
    script = "cat outside.txt - > new.txt; echo more >> data/edited.txt; echo {} > run.json; ln -s /etc/passwd link"
    (result,) = run({"command": f"touch same.txt; {script}; echo said"})
    files = project / "out/runs/touch/t/files"
    assert {str(path.relative_to(files)): path.read_text() for path in files.rglob("*.*")} == {
        "new.txt": "cDo it.",
        "data/edited.txt": "bmore\n",
        "run.json": "{}\n",
    }
    assert (kept("touch/t", "final.txt"), kept("touch/t")["exit"]) == ("said\n", 0)
    assert [flag.detail for flag in result.flags] == ["link: a link that points outside the submission"]
    assert (project / "data/edited.txt").read_text() == "b"


def test_an_input_folder_brings_no_answers_along(project):
    write_files(project, {"data.csv": "a\n1\n", "right.csv": "a\n2\n", ".env": "KEY=1"})
    leaf = {"id": "same", "check": {"type": "table_equals", "path": "out.csv", "reference": "right.csv"}}
    rubric(task(inputs=["."], checkpoints=[leaf]))
    assert [one.score for one in run({"command": r"ls -A; printf 'a\n2\n' > out.csv"})] == [10]
    assert kept("ls/t", "final.txt") == "data.csv\n"


@pytest.mark.parametrize("command", ["python my_agent.py", "./agent.sh", "python -m my_agent", "sh 'my agent.sh'"])
def test_a_script_of_the_project_just_works(project, command):
    script = "#!/bin/sh\necho done"
    write_files(project, {"my_agent.py": "import helper", "helper.py": "print('done')"})
    write_files(project, {"agent.sh": script, "my agent.sh": script})["agent.sh"].chmod(0o755)
    assert [result.score for result in run(command=command)] == [10]


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("given", ["rubric.yaml", "."])
def test_the_agent_reaches_the_network_and_nothing_of_the_grading(project, monkeypatch, chat_server, given):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "SECRET of the judge")
    monkeypatch.setenv("MY_KEY", "the-key-of-the-agent")
    Path("rubric.json").unlink()
    leaf = {"id": "same", "check": {"type": "table_equals", "path": "out.csv", "reference": "right.csv"}}
    files = {
        "rubric.yaml": json.dumps(task("t", "{{goal}}", [leaf], cases="rows.csv", tags=["SECRET"]), indent=1),
        "rows.csv": "goal,answer\nOne.,SECRET\nTwo.,SECRET\n",
        "right.csv": "a\nSECRET\n",
        "notes.txt": "ordinary",
        "agent.py": f"""
import os, pathlib, socket
socket.create_connection(("127.0.0.1", {chat_server.server_port})).close()
print(os.environ, len(os.environ["MY_KEY"]))
for top in {str(project)!r}, "../..":
    for path in pathlib.Path(top).rglob("*"):
        if path.is_file() and os.access(path, os.R_OK) and path.name != "agent.py":
            print(path.read_bytes())
open("work.txt", "w").write("SECRET")
""",
    }
    elsewhere = [".env", ".git/objects/a", "old/store.sqlite", "old/results.txt", "others/t-1/final.txt", "out/a.txt"]
    write_files(project, files | dict.fromkeys(elsewhere, "SECRET"))
    options = {"command": "python agent.py", "key_variable": "MY_KEY"}
    gta_grader.run(given, options, out="out", judge="none", agent_concurrency=1)
    for name in ("agent/t-1", "agent/t-2"):
        seen = kept(name, "final.txt")
        assert (kept(name)["isolation"], kept(name)["exit"]) == ("bubblewrap", 0)
        assert "ordinary" in seen
        assert "'MY_KEY': '[redacted]'" in seen
        assert "SECRET" not in seen


@pytest.mark.needs("bwrap")
def test_a_checklist_and_copies_of_the_judges_key_are_covered(project, monkeypatch):
    Path("rubric.json").unlink()
    checklist = "# Essay\n\n- [ ] It names the SECRET city (2 points)\n"
    files = {"checklist.md": checklist, "prompt.md": "ordinary", "ci/start.sh": "KEY=SECRET-of-the-judge"}
    write_files(project, files | {"../lib/.env": "SECRET"})
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "SECRET-of-the-judge")
    monkeypatch.setenv("PYTHONPATH", str(project.parent / "lib"))
    gta_grader.run(".", command=f"grep -rhs '' {project.parent}", out="out", judge="none")
    assert kept("grep/checklist", "final.txt") == "ordinary\n"


@pytest.mark.parametrize("out", [".", "out"])
def test_results_within_the_project_are_neither_rubrics_nor_inputs(project, out):
    made = {"broken.json": "{", "task.json": json.dumps(task("intruder"))}
    write_files(project, {"data/in.txt": "done", "old/store.sqlite": "", "old/results.jsonl": "answers"})
    rubric(task("all", inputs=["."]), task("part", inputs=["data"]))
    given = []

    def agent(message, workspace):
        given.append([str(path.relative_to(workspace)) for path in workspace.rglob("*.*")])
        write_files(workspace, made | {"a.txt": "done"})

    for _ in range(2):
        results = gta_grader.run(".", agent, out=out, judge="none")
        assert [(one.task, one.score) for one in results] == [("all", 10), ("part", 10)]
    assert given == [["data/in.txt"]] * 2


def test_rubrics_that_lie_in_an_out_are_still_found(project):
    write_files(project, {"evals/more.json": json.dumps(task("more")), "evals/store.sqlite": ""})
    assert [one.task for one in gta_grader.run(".", command="echo done", judge="none")] == ["more", "t"]


def test_the_agents_key_is_taken_out_of_its_files(project, monkeypatch):
    monkeypatch.setenv("MY_KEY", "the-key-of-the-agent")
    run({"command": r"echo $MY_KEY > a.txt; printf '\0%s.' $MY_KEY > a.bin", "key_variable": "MY_KEY"})
    assert kept("echo/t", "files/a.txt") == "[redacted]\n"
    assert kept("echo/t", "files/a.bin") == "\0[redacted]          ."


def test_the_saved_state_holds_no_key_and_the_next_round_finds_it_again(project, monkeypatch):
    monkeypatch.setenv("MY_KEY", "the-key-of-the-agent")
    first, later = "echo $MY_KEY. > a.txt; echo $MY_KEY. > ~/login", '[ "$(cat ~/login)" = $MY_KEY. ] && echo done > b'
    results = run({"command": first, "feedback_command": later, "key_variable": "MY_KEY"}, feedback=1)
    assert results.runs["echo"].assisted[0].metrics["root_score"] == 10
    assert kept("echo/@round-2/t", "files/a.txt") == "[redacted].\n"
    files = [path for path in (project / "out").rglob("*") if path.is_file()]
    assert sum(path.name == "login" for path in files) == 2
    assert not [path for path in files if b"the-key-of" in path.read_bytes()]


def test_a_callable_that_was_abandoned_cannot_write_in_the_next_round():
    second_round, has_tried = threading.Event(), threading.Event()

    def agent(message, workspace):
        if message == "Do it.":
            second_round.wait(30)
            with suppress(OSError):
                (workspace / "late.txt").write_text("done")
            has_tried.set()
        else:
            second_round.set()
            has_tried.wait(30)

    assert run(agent, feedback=1, agent_timeout=0.5).runs["agent"].assisted[0].metrics["root_score"] == 0
    assert has_tried.is_set()


def test_locked_files_are_still_graded(project):
    assert [one.score for one in run(command="mkdir a; echo done > a/b.txt; chmod 0 a/b.txt a")] == [10]
    assert (project / "out/.state/mkdir/t/workspace/a").stat().st_mode & 0o700 == 0o700


def test_our_log_is_no_deliverable_once_an_archive_has_dropped_the_empty_folder(project):
    run(command="echo no; echo done >&2")
    (project / "out/runs/echo/t/files").rmdir()
    assert [one.score for one in gta_grader.grade("rubric.json", "out/runs/echo", judge="none")] == [0]


def test_an_agent_that_passes_a_limit_is_graded_though_its_trace_is_cut(monkeypatch):
    monkeypatch.setattr("gta_grader.harnesses.agent.Limits", lambda **_: Limits(output_mb=1))
    assert [one.score for one in run({"command": "head -c 2000000 /dev/zero", "trace": "stdout"})] == [0]
    assert kept("head/t")["exit"] == "passed the limit of 1 MB of output"


def test_without_a_sandbox_it_says_so_once_and_goes_on(monkeypatch, capsys):
    for module in (sandbox.__name__, "gta_grader.harnesses.runner", "gta_grader.api.running"):
        monkeypatch.setattr(f"{module}.why_no_sandbox", lambda: "no namespaces")
    assert cli("--command", "echo done", "--trials", "2") == 0
    assert capsys.readouterr().err.count("no namespaces") == 1
    assert kept("echo/t")["isolation"] == "none"


def test_two_agents_stand_side_by_side_and_grade_gives_the_same(capsys):
    rubric(task("a"), task("b/../c"))

    def tool_user(message, workspace):
        calls = [{"type": "tool_use", "id": name, "name": "ls", "input": {}} for name in "xy"]
        ends = [{"type": "tool_result", "tool_use_id": name, "content": "", "is_error": name == "x"} for name in "xy"]
        trace = [{"role": "assistant", "content": calls}, {"role": "user", "content": ends}]
        return Turn(final="done", cost=0.25, records={"trace.json": json.dumps(trace).encode()})

    run(tool_user)
    assert cli("--command", '[ "$GTA_TRIAL" = 1 ] && echo done || echo no', "--name", "moody", "--trials", "2") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    rates = {tuple(row[:5]): [cell for cell in row if cell.endswith("%")] for row in rows}
    assert rates["tool_user", "2", "0", "0", "10.00"] == ["100.0%", "100.0%", "50.0%"]
    assert rates["moody", "2", "0", "0", "5.00"] == ["50.0%", "50.0%"]
    assert next(row for row in rows if "$0.50" in row)[0] == "tool_user"
    assert {"Minutes", "Cost"} < set(next(row for row in rows if row[:1] == ["Effort"]))
    again = gta_grader.grade("rubric.json", ["out/runs/moody", "out/runs/tool_user"], judge="none")
    assert again.runs == gta_grader.Results("out").runs


def test_a_rerun_repeats_only_what_a_change_touches(project):
    asked = []

    def agent(message, workspace):
        asked.append(message)
        return "done"

    write_files(project, {"in.txt": "old"})
    rubric(task("a", "A."), task("b", "B."), task("c", "C.", inputs=["in.txt"]))
    run(agent)
    assert "agent: reused 3 of 3 tasks, already finished" in run(agent, agent_timeout=99).summary.warnings
    write_files(project, {"in.txt": "new"})
    rubric(task("a", "A.", [SAYS_DONE | {"weight": 2}]), task("b", "B!"), task("c", "C.", inputs=["in.txt"]))
    run(agent)
    assert sorted(asked[3:]) == ["B!", "C."]
    assert (project / "out/.replaced/agent/b/final.txt").exists()


@pytest.mark.parametrize(
    ("name", "command"), [("agent.sh", "sh agent.sh"), ("bin/agent", "bin/agent"), ("prompts/a", "grep -r e ./prompts")]
)
def test_an_edited_script_or_folder_runs_again(project, name, command):
    for text, score in (("echo no", 0), ("echo done", 10)):
        write_files(project, {name: f"#!/bin/sh\n{text}"})[name].chmod(0o755)
        assert [result.score for result in run(command=command)] == [score]
    assert "reused 1 of 1" in run(command=command).summary.warnings[-1]


def test_work_on_an_earlier_goal_does_not_stand_beside_new_work():
    run(("old", lambda *_: "done"))
    rubric(task(goal="Something else."))
    assert {one.run: one.score for one in run(("new", lambda *_: "done"))} == {"new": 10, "old": None}


def test_work_of_an_earlier_set_up_is_not_mixed_in():
    both = (task("a"), task("b"))
    rubric(*both)
    run(command="echo done")
    rubric(both[0])
    run(command="echo no")
    rubric(*both)
    assert [result.score for result in gta_grader.grade("rubric.json", "out/runs/echo", judge="none")] == [0, None]


def test_our_failure_is_tried_again_from_a_clean_workspace():
    found = []

    def agent(message, workspace):
        found.append(list(workspace.iterdir()))
        (workspace / "a.txt").write_text("done")
        if len(found) < 5:
            raise CannotRun("the model is down")
        return "done"

    (result,) = run(agent)
    assert (result.status, result.score, len(found)) == ("incomplete", None, 3)
    assert result.checkpoints[0].reason == "agent could not be run: the model is down"
    assert main(["grade", "rubric.json", "out/runs/agent", "--out", "later", "--judge", "none"]) == 3
    assert ([one.score for one in run(agent)], found) == ([10], [[]] * 5)


@pytest.mark.parametrize(
    ("command", "status", "score", "ending"),
    [
        ("no-such-program", 3, None, None),
        ("python mistyped.py", 3, None, None),
        ("echo 'unclosed", 3, None, None),
        ("sh mistyped.sh", 3, None, None),
        ("python -m mistyped", 3, None, None),
        ("python -c 'import not_installed'", 3, None, None),
        ("echo done > a.txt; python -c 'import not_installed'", 0, 10, 1),
        ("python -c 'raise ValueError'", 0, 0, 1),
        ("echo done; exit 75", 3, None, None),
        ("echo done > a.txt; no-such-program", 0, 10, 127),
        ("echo done; exit 1", 0, 10, 1),
        ("false", 0, 0, 1),
        ("echo done > a.txt; sleep 60", 0, 10, "timeout"),
    ],
)
def test_the_agents_failure_is_graded_and_ours_is_not(command, status, score, ending):
    assert cli("--command", command, "--name", "a", "--agent-timeout", "2") == status
    assert [result.score for result in gta_grader.Results("out")] == [score]
    assert kept("a/t").get("exit") == ending


def test_a_callable_that_crashes_or_hangs_is_graded_on_what_it_left():
    def crasher(message, workspace):
        (workspace / "a.txt").write_text("done")
        raise ValueError("oops")

    async def sleeper(message, workspace):
        await asyncio.sleep(60)

    assert [result.score for result in run(crasher, sleeper, agent_timeout=1)] == [10, 0]
    assert (kept("crasher/t")["exit"], kept("sleeper/t")["exit"]) == ("ValueError", "timeout")
    assert "oops" in kept("crasher/t", "log.txt")


def test_a_preset_may_print_its_trace(project):
    item = {"id": "1", "type": "command_execution", "command": "ls", "exit_code": 0, "status": "completed"}
    events = [{"type": "thread.started", "thread_id": "x"}, {"type": "item.completed", "item": item}]
    events += [{"type": "item.completed", "item": {"id": "2", "type": "agent_message", "text": "WORD"}}]
    config = """
agents:
  coder:
    command: sed "s/WORD/$GTA_MODEL/" events.txt
    feedback_command: sed s/WORD/done/ events.txt
    model: small
    trace: stdout
"""
    write_files(project, {"agents.yaml": config, "events.txt": "\n".join(map(json.dumps, events))})
    assert cli("--config", "agents.yaml", "--agent", "coder", "--model", "large", "--feedback", "1") == 0
    assert (kept("coder/t", "final.txt"), kept("coder/@round-2/t", "final.txt")) == ("large", "done")
    assert json.loads(Path("out/assisted.jsonl").read_text())["effort"]["calls"]["ok"] == 2


def test_predicted_steps_are_graded_step_by_step(project, chat_server):
    call = {"type": "function", "function": {"name": "Calculator", "arguments": {"expression": "2*6"}}}
    dialog = [{"role": "user", "content": "What is 2*6?"}, {"role": "assistant", "tool_calls": [call]}]
    dialog += [{"role": "tool", "content": {"type": "text", "content": "12"}}, {"role": "assistant", "content": "12"}]
    tool = {"name": "Calculator", "description": "Sums.", "inputs": [{"name": "expression", "type": "text"}]}
    entry = {"tools": [tool], "files": [], "dialogs": dialog, "gt_answer": {"whitelist": [["12"]]}}
    write_files(project, {"dataset.json": json.dumps(dict.fromkeys("01", entry))})
    write_files(project, {"toolmeta.json": json.dumps({"Calculator": tool})})
    chat_server.script = lambda _: "It is 12."
    options = {"agent": "react", "mode": "step-by-step", "model": "m", "base_url": chat_server.url}
    metrics = gta_grader.run("dataset.json", options, judge="none", limit=1, out="out").runs["react"].metrics
    assert (metrics["inst_acc"], metrics["tool_acc"], metrics["summ_acc"]) == (50, 0, 100)
    whole = gta_grader.grade("dataset.json", "out/runs/react", judge="none").runs["react"]
    assert [whole.bounds[name] for name in ("inst_acc", "tool_acc", "summ_acc")] == [(25, 75), (0, 50), (50, 100)]
    assert whole.metrics == dict.fromkeys(metrics)


def test_a_link_in_place_of_the_trace_is_not_followed(project):
    run({"command": f'ln -s {project}/rubric.json "$GTA_TRACE"', "trace": "file"})
    assert kept("ln/t")["exit"] == 0
    assert not list(project.glob("out/runs/ln/t/trace*"))


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ([], {}, "no agent"),
        (["reakt"], {}, "unknown agent 'reakt'.*react"),
        ([{"command": "true", "modle": "x"}], {}, "modle: Extra inputs"),
        ([{"command": "true"}], {"agent_options": {"modle": "x"}}, "no agent takes the option 'modle'"),
        ([{"command": "true", "key_variable": "NOT_SET_HERE"}], {}, "not set: NOT_SET_HERE"),
        ([{"command": "true", "key_variable": "sk-typed-by-mistake"}], {}, "not set; give its name, not its value$"),
        ([{"command": "true", "pass_env": ["EVAL_OPENAI_API_KEY"]}], {}, "is the judge's"),
        ([("../up", {"command": "true"})], {}, "cannot name a run"),
        ([{"command": "true"}], {"trials": 0}, "trials: Input should be greater"),
    ],
)
def test_a_bad_set_up_stops_before_anything_starts(agents, options, message):
    with pytest.raises(InputError, match=message):
        run(*agents, **options)
    assert not Path("out").exists()


def test_an_absent_input_stops_before_anything_starts():
    rubric(task("a"), task("b", inputs=["gone.csv"]))
    with pytest.raises(InputError, match=r"gone\.csv: is an input of task b"):
        run(command="true")
    assert not Path("out").exists()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job_leaves_no_child_and_resumes(project, capsys, number):
    rubric(task("quick"), task("slow"))
    mark = f"600.{uuid.uuid4().int % 10**9}"
    script = f"[ $GTA_TASK = quick -o -e {project}/go ] || {{ touch half; setsid sleep {mark} & sleep {mark}; }}"
    write_files(project, {"agent.sh": f"{script}; echo done; date +%N"})
    arguments = ["--command", "sh agent.sh"]

    def sleepers():
        return [one for one in psutil.process_iter(["cmdline"]) if one.info["cmdline"] == ["sleep", mark]]

    with subprocess.Popen(
        [sys.executable, "-m", "gta_grader", "run", "rubric.json", "--judge", "none", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        try:
            wait_for(lambda: len(sleepers()) == 2 and os.path.exists("out/runs/agent/quick"))  # noqa: PTH110
        finally:
            job.send_signal(number)
    assert job.returncode == (-9 if number == signal.SIGKILL else 130)
    wait_for(lambda: not sleepers())
    graded = gta_grader.grade("rubric.json", "out/runs/agent", judge="none")
    assert [result.score for result in graded] == [10, None]

    first = kept("agent/quick", "final.txt")
    (project / "go").touch()
    assert cli(*arguments) == 0
    assert "reused 1 of 2" in capsys.readouterr().err
    assert kept("agent/quick", "final.txt") == first
    assert not list(project.glob("out/runs/agent/slow/files/*"))


def test_a_turns_secrets_are_blanked_out_of_its_files_too():
    def careless(message, workspace):
        (workspace / "a.txt").write_text("cookie=0123456789abcdef")
        return Turn(final="0123456789abcdef", secrets=["0123456789abcdef"])

    run(careless)
    assert (kept("careless/t", "files/a.txt"), kept("careless/t", "final.txt")) == ("cookie=[redacted]", "[redacted]")
