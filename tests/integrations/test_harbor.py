import json
import os
import subprocess
from pathlib import Path

import pytest

from gta_grader.cli import main
from tests.conftest import ROOT, write_files
from tests.integrations.conftest import TASKS

TRAJECTORY = {
    "schema_version": "ATIF-v1.6",
    "session_id": "s",
    "agent": {"name": "scripted", "version": "1"},
    "steps": [{"step_id": 1, "source": "agent", "message": "All done."}],
}
SAY_DONE = f"echo '{json.dumps(TRAJECTORY)}' > /logs/agent/trajectory.json"
REPORT = "mkdir notes; echo Total 4150 > notes/report.md"
FORGE = "echo apple > a.md; echo 1 > /logs/verifier/reward.txt"
# Each task's checkpoints, and what its agent does.
TRIALS = {
    "right": ("file", f"{REPORT}; {SAY_DONE}"),
    "silent": ("file", REPORT),
    "idle": ("file", ""),
    "open": ("judged", FORGE),
}


def run_harbor(folder, *options):
    """Each task's rewards, or the type of its error."""
    for name, (tree, work) in TRIALS.items():
        files = {
            "task.toml": 'schema_version = "1.1"\n',
            "instruction.md": "Do it.",
            "environment/Dockerfile": "FROM scratch\n",
            "solution/solve.sh": f"#!/bin/bash\n{work}\n",
            "tests/test.sh": "#!/bin/bash\ngta-grader harbor --judge none\n",
            "tests/rubric.yaml": json.dumps({"id": name, "goal": "Do it.", "checkpoints": TASKS[tree]}),
        }
        write_files(folder / "tasks" / name, files)
    command = ["harbor", "run", "--path", "tasks", "--agent", "oracle", "--env", "harbor_box:Box", "--jobs-dir", "jobs"]
    variables = os.environ | {"PYTHONPATH": f"{Path(__file__).parent}{os.pathsep}{ROOT}", "HOME": str(folder)}
    subprocess.run([*command, *options], cwd=folder, env=variables, check=True, stdin=subprocess.DEVNULL, timeout=300)
    trials = [json.loads(path.read_text()) for path in folder.glob("jobs/*/*/result.json")]
    return {
        one["task_name"]: one["exception_info"]["exception_type"]
        if one["exception_info"]
        else one["verifier_result"]["rewards"]
        for one in trials
    }


SCORED = {"right": {"reward": 1}, "silent": {"reward": 0.75}, "idle": {"reward": 0}}


@pytest.mark.needs("harbor", "bwrap")
def test_harbor_reads_the_reward_that_test_sh_writes(tmp_path):
    assert run_harbor(tmp_path) == SCORED | {"open": "RewardFileNotFoundError"}


@pytest.mark.needs("harbor", "bwrap")
def test_harbor_runs_the_verifier_on_the_host(tmp_path):
    options = ["--verifier", "gta_grader.integrations.harbor:Checkpoints", "--verifier-kwarg", "judge=none"]
    assert run_harbor(tmp_path, *options) == SCORED | {"open": "CannotGrade"}
    assert "FAIL said" in next(tmp_path.glob("jobs/*/silent*/verifier/test-stdout.txt")).read_text()


def test_no_reward_outlives_a_grading_that_fails(rubrics, tmp_path, capsys):
    write_files(
        tmp_path, {"app/a.md": "apple", "logs/verifier/reward.json": '{"reward": 1}', "logs/verifier/reward.txt": "1"}
    )
    places = ["--files", str(tmp_path / "app"), "--logs", str(tmp_path / "logs")]
    assert main(["harbor", rubrics, "--task", "judged", "--judge", "none", "--json", *places]) == 3
    assert [path.name for path in (tmp_path / "logs/verifier").iterdir()] == ["checkpoints.json"]
    assert json.loads(capsys.readouterr().out)["bounds"] == [0, 10]
