"""CPU time to turn a folder's Office files and PDFs into text, beside markitdown's.

    python benchmarks/reading.py FOLDER --markitdown /path/to/venv/bin/python

That environment needs `markitdown[docx,xlsx,pptx,pdf]`. Ours is `gta-grader read FILES --json`. Each side runs in a
fresh process, and its time includes its imports and all the processes that it starts. markitdown reads no words in
pictures, so ours runs with and without OCR.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SUFFIXES = (".docx", ".xlsx", ".pptx", ".pdf")

MARKITDOWN = """
import json, sys
from markitdown import MarkItDown
converter = MarkItDown()
for name in sys.argv[1:]:
    try:
        print(json.dumps({"text": converter.convert(name).text_content, "error": None}))
    except Exception as fault:
        print(json.dumps({"text": "", "error": str(fault)}))
"""


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], path: str) -> tuple[float, int, int]:
    """CPU seconds, characters read and files refused."""
    environment = os.environ | {"PATH": path, "ORT_DISABLE_TELEMETRY": "1"}
    before = children_seconds()
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    seconds, readings = children_seconds() - before, list(map(json.loads, done.stdout.splitlines()))
    return seconds, sum(len(one["text"]) for one in readings), sum(bool(one["error"]) for one in readings)


def path_without(program: str, folder: Path) -> str:
    """A search path with every program of the present one but this."""
    for entry in filter(os.path.isdir, os.get_exec_path()):
        for found in Path(entry).absolute().iterdir():
            if found.name != program and not (folder / found.name).is_symlink():
                (folder / found.name).symlink_to(found)
    return str(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--markitdown", required=True, help="a Python that has markitdown installed")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    files = [str(path) for path in sorted(arguments.folder.rglob("*")) if path.suffix.lower() in SUFFIXES]
    ours = [sys.executable, "-m", "gta_grader", "read", *files, "--json"]
    with TemporaryDirectory() as scratch:
        sides = {
            "markitdown": ([arguments.markitdown, "-c", MARKITDOWN, *files], os.environ["PATH"]),
            "ours, no OCR": (ours, path_without("tesseract", Path(scratch))),
        }
        if shutil.which("tesseract"):
            sides["ours, with OCR"] = (ours, os.environ["PATH"])
        rounds = [{name: measure(*side) for name, side in sides.items()} for _ in range(arguments.rounds)]
    print(f"{len(files)} files, median of {arguments.rounds} rounds")
    print(f"{'':16}{'CPU s':>8}{'ratio':>8}{'characters':>12}{'refused':>9}")
    for name in sides:
        seconds = statistics.median(results[name][0] for results in rounds)
        ratio = statistics.median(results[name][0] / results["markitdown"][0] for results in rounds)
        _, characters, refused = rounds[0][name]
        print(f"{name:16}{seconds:8.2f}{ratio:8.3f}{characters:12,}{refused:9}")


if __name__ == "__main__":
    main()
