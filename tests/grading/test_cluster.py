"""A real Dask scheduler, with worker processes on loopback."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client, SchedulerPlugin

import gta_grader
from gta_grader.cli import main
from gta_grader.grading.cluster.outpost import _fetch_same
from gta_grader.grading.cluster.terms import view_of
from gta_grader.harnesses.guest import _visiting
from gta_grader.model import CannotGrade, Checkpoint, Run, Submission, Task
from tests.conftest import write_files
from tests.support.batch import as_process, grade_arguments, write_batch
from tests.support.chat_server import error, find_quoted

KEY = "an-unusual-judge-key-0123"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(*arguments):
    """Started elsewhere than the job, and with none of its variables."""
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "PYTHONPATH") if name in os.environ}
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with subprocess.Popen(command, cwd="/", env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster_in(folder):
    file = folder / "scheduler.json"
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file))
        worker = ("worker", "--scheduler-file", file, "--no-nanny", "--nthreads", 2)
        workers = [stack.enter_context(dask(*worker)) for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(file), set_as_default=False, timeout=120))
        client.wait_for_workers(2, timeout=120)
        client.address, client.scheduler_process, client.worker_processes = client.scheduler.address, scheduler, workers
        yield client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with cluster_in(tmp_path_factory.mktemp("cluster")) as client:
        yield client


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_batch(tmp_path, 40)


def lines(out):
    with open(f"{out}/results.jsonl") as file:  # noqa: PTH123
        return file.read()


def test_results_equal_those_of_one_machine_and_share_its_store(cluster, chat_server, tmp_path):
    write_files(tmp_path, {"run/3/files/broken.docx": "no zip", "labels.csv": "task,checkpoint,label\n1,b,yes\n"})
    arguments = grade_arguments(chat_server, "--labels", "labels.csv")
    assert main([*arguments, "--out", "here"]) == main([*arguments, "--scheduler", cluster.address]) == 0
    assert lines("out") == lines("here")
    assert (tmp_path / "out/summary.json").read_text() == (tmp_path / "here/summary.json").read_text()
    assert main(arguments) == main([*arguments, "--out", "here", "--scheduler", cluster.address]) == 0
    assert len(chat_server.requests) == 80


def test_a_job_leaves_no_queue_on_the_scheduler(cluster, chat_server):
    def queues():
        return cluster.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.extensions["queues"].queues))

    before = queues()
    assert main(grade_arguments(chat_server, "--scheduler", cluster.address)) == 0
    wait_for(lambda: queues() <= before)


def test_the_cap_on_requests_holds_for_the_whole_cluster(cluster, chat_server):
    in_flight, seen, is_full = [], [], threading.Event()

    def script(request):
        in_flight.append(request)
        seen.append(len(in_flight))
        if len(in_flight) < 6:
            is_full.wait(30)
        is_full.set()
        time.sleep(0.1)
        in_flight.pop()
        return find_quoted(request)

    chat_server.script = script
    assert main(grade_arguments(chat_server, "--concurrency", "6", "--scheduler", cluster.address)) == 0
    # More than the workers' four threads, since a task that waits for the judge gives its thread up.
    assert max(seen) == 6


def test_no_key_reaches_the_scheduler_or_out(cluster, chat_server, monkeypatch, tmp_path):
    class Graphs(SchedulerPlugin):
        def update_graph(self, scheduler, *, tasks, **_):
            import pickle

            scheduler.seen = getattr(scheduler, "seen", b"")
            scheduler.seen += b"".join(pickle.dumps(scheduler.tasks[key].run_spec) for key in tasks)

    cluster.register_plugin(Graphs())
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", KEY)
    write_files(tmp_path, {"run/0/files/notes.md": f"alpha {KEY} beta"})
    options = ("--judge-option", f"token={KEY}", "--scheduler", cluster.address)
    assert main(grade_arguments(chat_server, *options)) == 0
    graphs = cluster.run_on_scheduler(lambda dask_scheduler: dask_scheduler.seen)
    assert b"rubrics.json" in graphs
    assert KEY.encode() not in graphs
    assert all(one.headers["Authorization"].endswith(KEY) and KEY not in one.text for one in chat_server.requests)
    assert not [path for path in (tmp_path / "out").iterdir() if KEY.encode() in path.read_bytes()]


def test_a_judge_that_fails_leaves_leaves_ungraded_there_too(cluster, chat_server):
    chat_server.script = lambda _: error(401, "Wrong key.")
    assert main(grade_arguments(chat_server, "--concurrency", "1", "--scheduler", cluster.address)) == 3
    assert {one.score for one in gta_grader.Results("out")} == {None}
    assert len(chat_server.requests) == 1


def test_agents_run_on_the_workers(cluster, tmp_path):
    leaves = [{"id": "a", "requirement": "It says mended.", "check": {"type": "contains", "text": "mended"}}]
    write_files(tmp_path, {"few.json": json.dumps([{"id": n, "goal": "Go.", "checkpoints": leaves} for n in "abcd"])})
    command = "if [ -e note ]; then echo mended > note; else echo first > note; fi"
    options = {"command": command, "feedback": 1, "judge": "none"}
    here, there = (
        gta_grader.run("few.json", out=out, scheduler=scheduler, **options)
        for out, scheduler in (("here", None), ("out", cluster.address))
    )
    for results in (here, there):
        (run,) = results.runs.values()
        assert (run.metrics["root_score"], run.assisted[0].metrics["root_score"]) == (0, 10)

    def where(goal, workspace):
        return f"mended by {os.getpid()}"

    gta_grader.run("few.json", where, out="pids", scheduler=cluster.address, judge="none")
    pids = {int(path.read_text().split()[-1]) for path in tmp_path.glob("pids/runs/*/*/final.txt")}
    assert pids
    assert pids <= {worker.pid for worker in cluster.worker_processes}


class SlowAgent:
    """It writes half of its work, and the rest once `go` exists. Only work that is written once and whole passes."""

    def __init__(self, folder, scheduler):
        self.go, self._mark = folder / "go", f"0.1{uuid.uuid4().int % 10**9}"
        leaves = [{"id": "a", "check": {"type": "regex", "pattern": r"\Abegun ended\s*\Z"}}]
        script = f"printf 'begun ' >> n.txt; until [ -e {self.go} ]; do sleep $1; done; printf ended >> n.txt; exit 4"
        write_files(folder, {"one.json": json.dumps({"id": "t", "goal": "Go.", "checkpoints": leaves}), "a.sh": script})
        self.arguments = ["run", "one.json", "--command", f"sh a.sh {self._mark}", "--judge", "none"]
        self.arguments += ["--scheduler", scheduler]

    def processes(self):
        found = ((one, one.info["cmdline"] or [""]) for one in psutil.process_iter(["cmdline"]))
        return [one for one, words in found if (words[0], words[-1]) == ("sh", self._mark)]

    @contextmanager
    def at_work(self):
        def heed_ctrl_c():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        with subprocess.Popen(as_process(self.arguments), preexec_fn=heed_ctrl_c) as head:
            try:
                wait_for(self.processes)
                yield head
            finally:
                head.kill()

    def worker(self, cluster):
        above = {parent.pid for parent in self.processes()[0].parents()}
        return next(one for one in cluster.worker_processes if one.pid in above)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_agents_end_with_the_head_and_a_rerun_is_right(cluster, tmp_path, capsys, number):
    agent = SlowAgent(tmp_path, cluster.address)
    with agent.at_work() as head:
        head.send_signal(number)
        assert head.wait(30) == (130 if number == signal.SIGINT else -number)
    wait_for(lambda: not agent.processes())
    agent.go.touch()
    assert main(agent.arguments) == 0
    assert [one.score for one in gta_grader.Results("out")] == [10]
    assert "after exit 4 (1)" in capsys.readouterr().err


def test_a_rerun_waits_for_a_worker_that_is_still_in_the_last_job(cluster, tmp_path):
    agent, notes = SlowAgent(tmp_path, cluster.address), []
    with agent.at_work():
        (worker := agent.worker(cluster)).send_signal(signal.SIGSTOP)

    def tell(note):
        notes.append(note)
        worker.send_signal(signal.SIGCONT)
        agent.go.touch()

    try:
        results = gta_grader.run("one.json", command=agent.arguments[3], out="out", judge="none", tell=tell)
    finally:
        worker.send_signal(signal.SIGCONT)
    assert notes[0].startswith("waiting for a worker")
    assert [one.score for one in results] == [10]


def test_a_job_from_another_folder_does_not_move_a_busy_worker(tmp_path, monkeypatch):
    monkeypatch.setattr("gta_grader.harnesses.guest._PATIENCE", 2)
    first, second = tmp_path / "run/0", tmp_path / "run/1"

    async def visit():
        async with _visiting(first), _visiting(first):
            with pytest.raises(gta_grader.InputError, match="once that has ended"):
                async with _visiting(second):
                    pass
            assert Path.cwd() == first

    asyncio.run(visit())
    assert Path.cwd() == tmp_path


@pytest.mark.needs("bwrap")
def test_a_turn_whose_worker_is_lost_never_shares_its_workspace(tmp_path):
    async def give_up(address, dask_scheduler):
        await dask_scheduler.remove_worker(address, stimulus_id="test")

    with cluster_in(tmp_path) as cluster:
        agent = SlowAgent(tmp_path, cluster.address)
        with agent.at_work() as head:
            # The scheduler gives it up and hands the task on, while its agent is still at work.
            (worker := agent.worker(cluster)).send_signal(signal.SIGSTOP)
            (address,) = (name for name, keys in cluster.processing().items() if keys)
            cluster.run_on_scheduler(give_up, address)
            wait_for(lambda: len(list(tmp_path.glob("out/.state/.workers/*"))) == 2)
            time.sleep(1)
            assert all(worker.pid in {above.pid for above in one.parents()} for one in agent.processes())
            worker.kill()
            agent.go.touch()
            assert head.wait(60) == 0
    assert [one.score for one in gta_grader.Results("out")] == [10]


def test_an_agents_key_is_refused_and_not_sent(cluster):
    with pytest.raises(gta_grader.InputError, match="a key would be sent"):
        gta_grader.run(
            "rubrics.json", {"command": "true", "env": {"MY_API_KEY": KEY}}, judge="none", scheduler=cluster.address
        )


def test_a_killed_worker_costs_no_result_and_a_killed_scheduler_no_verdict(chat_server, tmp_path, capsys):
    assert main(grade_arguments(chat_server, "--out", "here")) == 0
    with cluster_in(tmp_path) as cluster:

        def grade_killing(process, out):
            chat_server.requests.clear()
            once = threading.Lock()

            def script(request):
                if len(chat_server.requests) >= 15 and once.acquire(blocking=False):
                    process.send_signal(signal.SIGKILL)
                return find_quoted(request)

            chat_server.script = script
            options = ("--concurrency", "2", "--out", out, "--scheduler", cluster.address)
            return main(grade_arguments(chat_server, *options))

        assert grade_killing(cluster.worker_processes[0], "out") == 0
        assert cluster.worker_processes[0].poll() == -signal.SIGKILL
        assert lines("out") == lines("here")

        assert grade_killing(cluster.scheduler_process, "cut") == 2
        assert "run the same command to go on" in capsys.readouterr().err
    chat_server.requests.clear()
    assert main(grade_arguments(chat_server, "--out", "cut")) == 0
    assert lines("cut") == lines("here")
    assert len(chat_server.requests) < 40


def test_a_worker_that_lacks_a_file_does_not_grade_what_it_has(tmp_path):
    task = Task(id="t", goal="Go.", checkpoints=(Checkpoint(id="a", requirement="Done."),))
    files = write_files(tmp_path, {"a.md": "alpha", "b.md": "beta"})
    view = view_of(task, Submission(files=files))
    assert _fetch_same(task, Run("r", 1, tmp_path, lambda _: Submission(files=files)), view, "t")
    for seen in (None, Submission(files={"a.md": files["a.md"]}), Submission(files={**files, "b.md": files["a.md"]})):
        with pytest.raises(CannotGrade, match="sees other files"):
            _fetch_same(task, Run("r", 1, tmp_path, lambda _, seen=seen: seen), view, "t")
