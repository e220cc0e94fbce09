"""CPU time and peak memory of a whole grading, beside other graders on the same workload and scripted judge.

    python benchmarks/throughput.py RUBRICS RUN --base-url URL --peer 'NAME=COMMAND' ...

The judge's server must already be running; its time is not counted. Contenders take turns, each in a fresh process with
an empty OUT, so the ratios hold on a machine whose speed drifts. Compile every contender's bytecode first.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory


def measure(command: list[str]) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with TemporaryDirectory() as out:
        process = subprocess.Popen([part.replace("{out}", out) for part in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{shlex.join(command)} ended with status {os.waitstatus_to_exitcode(status)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rubrics")
    parser.add_argument("run")
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--peer", action="append", required=True, metavar="NAME=COMMAND")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    ours = [sys.executable, "-m", "gta_grader", "grade", options.rubrics, options.run, "--out", "{out}"]
    commands = {"gta-grader": [*ours, "--judge", "judge", "--base-url", options.base_url]}
    commands |= {name: shlex.split(command) for name, _, command in (peer.partition("=") for peer in options.peer)}
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(options.rounds)]

    print(f"{'':16}{'CPU s':>8}{'Peak MB':>9}{'Our CPU':>9}{'Our MB':>8}")
    for name in commands:
        seconds, megabytes = (statistics.median(one[name][part] for one in rounds) for part in (0, 1))
        cpu, memory = (
            statistics.median(one["gta-grader"][part] / one[name][part] for one in rounds) for part in (0, 1)
        )
        print(f"{name:16}{seconds:8.2f}{megabytes:9.0f}{cpu:9.2f}{memory:8.2f}")


if __name__ == "__main__":
    main()
