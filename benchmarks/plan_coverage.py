"""The share of a benchmark's own leaves that the trees from `plan` also test, as a chat judge sees it.

    python benchmarks/plan_coverage.py BENCHMARK PLANNED.yaml OUT --judge MODEL

Each planned tree is handed in as a checklist, and each of the benchmark's leaves asks whether the checklist tests it.
"""

import argparse
import json
from pathlib import Path

import gta_grader
from gta_grader.cli.judge_options import add_judge_options, judge_settings
from gta_grader.model import Task
from gta_grader.suites import load_rubrics

GOAL = "Write a checklist for grading an agent's work on this task:\n\n{}"
QUESTION = "Work that lacks the substance of this would fail some item of the checklist: {}"


def requirements(task: Task) -> dict[str, str]:
    return {leaf.id: leaf.requirement for leaf, _ in task.walk() if leaf.is_leaf}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("benchmark", "planned", "out"):
        parser.add_argument(name, type=Path)
    add_judge_options(parser)
    options = parser.parse_args()

    theirs, tasks = load_rubrics([options.benchmark]).tasks, []
    for name, planned in load_rubrics([options.planned]).tasks.items():
        (folder := options.out / "run" / name).mkdir(parents=True, exist_ok=True)
        checklist = "\n".join(f"- {text}" for text in requirements(planned).values())
        (folder / "checklist.md").write_text(checklist, encoding="utf-8")
        asked = requirements(theirs[name]).items()
        leaves = [{"id": leaf, "requirement": QUESTION.format(text), "scale": "binary"} for leaf, text in asked]
        tasks.append({"id": name, "goal": GOAL.format(planned.goal), "checkpoints": leaves})
    (rubric := options.out / "rubric.json").write_text(json.dumps(tasks), encoding="utf-8")
    results = gta_grader.grade(rubric, options.out / "run", out=options.out / "out", **judge_settings(options))
    leaves = [leaf for result in results for leaf in result.checkpoints]
    print(*(f"Not covered: {leaf.requirement} ({leaf.reason})" for leaf in leaves if not leaf.passed), sep="\n")
    print(f"Covered: {sum(leaf.passed is True for leaf in leaves)} of {len(leaves)} leaves, in {len(tasks)} tasks")


if __name__ == "__main__":
    main()
