"""Seeded tasks whose scores are known: each leaf asks for a quoted phrase, which the report has or lacks."""

import json
from pathlib import Path
from random import Random

_PROSE = """harbour crane berth tonnage pilot tide cargo customs delay freight quay vessel crew shift fuel survey
and of the in by with rose fell stayed under above monthly yearly planned measured expected between each most"""
_GROUP_SIZE = 3


def write_workload(folder: Path, tasks: int, *, leaves: int = 9, size: int = 12_000, checks: bool = False) -> float:
    """Writes `rubrics.json` and `run/`, and returns the right Root Score. `size` is a report's, in bytes."""
    folder.mkdir(parents=True)
    sentences = [f"{' '.join(Random(n).choices(_PROSE.split(), k=12)).capitalize()} {n}." for n in range(5_000)]
    total = 0.0
    with (folder / "rubrics.json").open("w") as file:
        for number in range(tasks):
            task, report, score = _task(number, leaves, size, checks, sentences)
            file.write(("," if number else "[") + json.dumps(task, indent=1))
            (files := folder / "run" / task["id"] / "files").mkdir(parents=True)
            (files / "report.md").write_text(report)
            (files.parent / "final.txt").write_text(f"The review of port {number} is in report.md.")
            total += score
        file.write("]")
    return total / tasks


def _task(number: int, count: int, size: int, checks: bool, sentences: list[str]) -> tuple[dict, str, float]:
    chance = Random(number)
    leaves, sections, met = [], [f"# Port {number}"], []
    for place in range(count):
        phrase = f"berth {place} handled {chance.randrange(10_000, 99_999)} tonnes"
        met.append(chance.random() < 0.7)
        leaf = {"id": f"berth-{place}", "requirement": f'The review of port {number} finds that "{phrase}" last year.'}
        leaves.append(leaf | {"check": {"type": "contains", "text": phrase}} if checks else leaf)
        prose = chance.choices(sentences, k=max(size // count // 82, 1))
        prose.insert(chance.randrange(len(prose)), f"Last year {phrase}." if met[-1] else "The count is lost.")
        sections.append(f"## Berth {place}\n\n{' '.join(prose)}")
    starts = range(0, count, _GROUP_SIZE)
    groups = [
        {"id": f"quay-{n}", "requirement": f"Quay {n} is covered.", "checkpoints": leaves[n : n + _GROUP_SIZE]}
        for n in starts
    ]
    shares = [sum(part := met[n : n + _GROUP_SIZE]) / len(part) for n in starts]
    goal = f"Review last year's traffic at port {number}, berth by berth, and write your findings to report.md."
    return (
        {"id": f"port-{number}", "goal": goal, "checkpoints": groups},
        "\n\n".join(sections),
        10 * sum(shares) / len(shares),
    )


def add_pictures(folder: Path) -> None:
    """A different chart beside each report."""
    from PIL import Image, ImageDraw

    for number, files in enumerate(sorted(folder.glob("run/*/files"))):
        chart, chance = Image.new("RGB", (1_200, 800), "white"), Random(number)
        for left in range(60, 1_100, 90):
            ImageDraw.Draw(chart).rectangle((left, chance.randrange(100, 700), left + 60, 760), fill="steelblue")
        chart.save(files / "chart.png")
