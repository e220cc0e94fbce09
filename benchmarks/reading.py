"""CPU time to turn a folder's Office files and PDFs into text, beside markitdown's.

    python benchmarks/reading.py FOLDER --markitdown /path/to/venv/bin/python

That environment needs `markitdown[docx,xlsx,pptx,pdf]`. Each side runs in a fresh process, and its time includes its
imports and all the processes that it starts. markitdown reads no words in pictures, so ours runs with and without OCR.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SUFFIXES = (".docx", ".xlsx", ".pptx", ".pdf")

OURS = """
import sys
from pathlib import Path
from gta_grader.evidence import Library, open_files
library = Library()
documents = [file.document for file in open_files({name: Path(name) for name in sys.argv[1:]}, library)]
library.close()
print(sum(len(document.text) for document in documents), sum(bool(d.broken or d.unread) for d in documents))
"""

MARKITDOWN = """
import sys
from markitdown import MarkItDown
converter, characters, refused = MarkItDown(), 0, 0
for name in sys.argv[1:]:
    try:
        characters += len(converter.convert(name).text_content)
    except Exception:
        refused += 1
print(characters, refused)
"""


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(python: str, program: str, files: list[str], path: str) -> tuple[float, int, int]:
    """CPU seconds, characters read and files refused."""
    environment = os.environ | {"PATH": path, "ORT_DISABLE_TELEMETRY": "1"}
    before = children_seconds()
    done = subprocess.run([python, "-c", program, *files], env=environment, capture_output=True, text=True, check=True)
    characters, refused = map(int, done.stdout.split()[-2:])
    return children_seconds() - before, characters, refused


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
    with TemporaryDirectory() as scratch:
        sides = {
            "markitdown": (arguments.markitdown, MARKITDOWN, files, os.environ["PATH"]),
            "ours, no OCR": (sys.executable, OURS, files, path_without("tesseract", Path(scratch))),
        }
        if shutil.which("tesseract"):
            sides["ours, with OCR"] = (sys.executable, OURS, files, os.environ["PATH"])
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
