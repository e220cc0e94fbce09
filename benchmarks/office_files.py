"""Cores used, and time taken, to grade one task of many Office files, and to grade it again unchanged.

    python benchmarks/office_files.py [--megabytes 100]

It makes its own files: reports, decks with photographs and workbooks with formulas, a third of the bytes each. OCR is
off, since it would take nearly all the time. Each grading is a fresh process, timed with all that it starts.
"""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
from PIL import Image

from gta_grader.runtime.workers import usable_cores

WORDS = [
    "kiln",
    "dock",
    "yard",
    "order",
    "margin",
    "survey",
    "target",
    "quarter",
    "capacity",
    "budget",
    "forecast",
    "district",
    "review",
    "north",
]


class Timing(NamedTuple):
    files: int
    megabytes: float
    cores: int
    cold_seconds: float
    cold_cpu_seconds: float
    rerun_seconds: float
    rerun_cpu_seconds: float

    @property
    def cores_used(self) -> float:
        return self.cold_cpu_seconds / self.cold_seconds


def sentence(chance: random.Random) -> str:
    return f"{' '.join(chance.choices(WORDS, k=30))} {chance.randrange(10**6)}."


def photograph(chance: random.Random) -> BytesIO:
    Image.frombytes("RGB", (800, 600), chance.randbytes(800 * 600 * 3)).save(data := BytesIO(), "JPEG", quality=90)
    return data


def write_report(path: Path, chance: random.Random) -> None:
    report = docx.Document()
    for _ in range(4):
        report.add_heading(chance.choice(WORDS))
        for _ in range(150):
            report.add_paragraph(sentence(chance))
        report.add_picture(photograph(chance))
    report.save(path)


def write_deck(path: Path, chance: random.Random) -> None:
    deck = pptx.Presentation()
    for number in range(30):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = chance.choice(WORDS), sentence(chance)
        if number % 6 == 0:
            slide.shapes.add_picture(photograph(chance), 0, 0, 1_000_000)
    deck.save(path)


def write_workbook(path: Path, chance: random.Random) -> None:
    """openpyxl would take longer to write the rows than we do to read them."""
    rows = "".join(
        f'<row r="{row}">'
        + "".join(f'<c r="{column}{row}"><v>{chance.random() * 1000}</v></c>' for column in "ABCDEFGHI")
        + f'<c r="J{row}"><f>A{row}*B{row}</f></c></row>'
        for row in range(1, 10_001)
    )
    openpyxl.Workbook().save(blank := BytesIO())
    with ZipFile(blank) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            book.writestr(
                name,
                re.sub("<sheetData ?(/>|></sheetData>)", f"<sheetData>{rows}</sheetData>", parts.read(name).decode()),
            )


def write_files(folder: Path, megabytes: float) -> None:
    folder.mkdir(parents=True)
    chance = random.Random(0)
    for suffix, write in {"docx": write_report, "pptx": write_deck, "xlsx": write_workbook}.items():
        room, names = megabytes * 1e6 / 3, (folder / f"{number}.{suffix}" for number in count())
        while room > 0:
            write(path := next(names), chance)
            room -= path.stat().st_size


def timed_grading(folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    command = [sys.executable, "-m", "gta_grader", "grade", "task.json", "run", "--out", "out", "--judge", "none"]
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, cwd=folder, env=os.environ | {"PATH": ""}, capture_output=True, check=True)
    seconds, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    (result,) = map(json.loads, (folder / "out/results.jsonl").read_bytes().splitlines())
    assert result["score"] == 10, result
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(megabytes: float = 100) -> Timing:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_files(folder / "run/task", megabytes)
        leaves = [
            {
                "id": suffix,
                "requirement": "It is said.",
                "check": {"type": "regex", "path": f"*.{suffix}", "pattern": pattern},
            }
            for suffix, pattern in {"docx": "kiln", "pptx": "kiln", "xlsx": r"\d\.\d"}.items()
        ]
        (folder / "task.json").write_text(json.dumps({"id": "task", "goal": "Report.", "checkpoints": leaves}))
        sizes = [path.stat().st_size for path in (folder / "run/task").iterdir()]
        time.sleep(2.5)  # The hash of a file that has just been written is not kept.
        return Timing(len(sizes), sum(sizes) / 1e6, usable_cores(), *timed_grading(folder), *timed_grading(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, default=100)
    timing = measure(parser.parse_args().megabytes)
    print(f"{timing.files} files, {timing.megabytes:.0f} MB")
    print(f"cold   {timing.cold_seconds:6.1f} s  {timing.cold_cpu_seconds:6.1f} CPU s")
    print(f"rerun  {timing.rerun_seconds:6.1f} s  {timing.rerun_cpu_seconds:6.1f} CPU s")
    print(f"cores used: {timing.cores_used:.2f} of {timing.cores}")


if __name__ == "__main__":
    main()
