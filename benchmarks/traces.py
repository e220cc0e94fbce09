"""Time and peak memory of `gta-grader trace`, as ratios to a process that parses the same file whole.

python -m benchmarks.traces [MEGABYTES [CHARACTERS_A_RESULT [FORMAT...]]]
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.traces import recordings

LINE = "2025-03-01 12:00:07 INFO worker 3 fetched the key of row 1234 in 56 ms\n"
PARSE_WHOLE = "import json, sys; f = open(sys.argv[1]); list(map(json.loads, f)) if sys.argv[2] else json.load(f)"


def write(path: Path, name: str, megabytes: int, result_size: int) -> int:
    form, result = getattr(recordings, name), LINE * (result_size // len(LINE))
    calls = megabytes * 10**6 // (len(recordings.written(form, [("cat 1000.log", result, 0)] * 100)) // 100)
    path.write_text(recordings.written(form, [(f"cat {number}.log", result, 0) for number in range(calls)]))
    return calls


def measure(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main(megabytes: str = "200", result_size: str = "5000", *names: str) -> None:
    for name in names or ("claude_code", "openai_chat", "otel_genai", "inspect"):
        # Written by another process, because a child's peak starts at its parent's size.
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
            path = Path(folder) / "trace"
            calls = writer.submit(write, path, name, int(megabytes), int(result_size)).result()
            seconds, peak = measure("-m", "gta_grader", "trace", str(path), "--json")
            has_lines = getattr(recordings, name) in recordings.LINE_FORMATS
            whole_seconds, whole_peak = measure("-c", PARSE_WHOLE, str(path), "lines" * has_lines)
        print(
            f"{name}: {calls:,} calls, {seconds:.1f} CPU s ({seconds / whole_seconds:.1f}x), "
            f"{peak:.0f} MB ({peak / whole_peak:.2f}x)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
