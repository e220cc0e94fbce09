"""How well a chat judge agrees with people, through the grader's own prompts.

    python benchmarks/chat_judge.py realsumm ITEMS.jsonl OUT --judge MODEL [--batch-size 1]
    python benchmarks/chat_judge.py llmbar FOLDER OUT --judge MODEL

REALSumm (Bhandari et al., CC BY 4.0): each criterion is a `fact` leaf, held against the crowd workers' majority.
LLMBar (Zeng et al., MIT): each output is scored alone, and the better one must score higher; a tie counts as a miss.
The samples are seeded, and a rerun on the same OUT asks nothing twice.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import gta_grader
from gta_grader.cli.judge_options import add_judge_options, judge_settings
from gta_grader.reports.agreement import wilson

# The instructions on facts were tuned on these, so they are left out.
TUNING_ARTICLES = 31
SUMMARIES, CRITERIA_EACH = 60, 5
PAIRS = 60


def grade(cases: list[tuple[dict, str]], options: argparse.Namespace) -> gta_grader.Results:
    """Each case is a task and the final message that answers it."""
    for task, answer in cases:
        (folder := options.out / "run" / task["id"]).mkdir(parents=True, exist_ok=True)
        (folder / "final.txt").write_text(answer, encoding="utf-8")
    (rubric := options.out / "rubric.json").write_text(json.dumps([task for task, _ in cases]), encoding="utf-8")
    results = gta_grader.grade(rubric, options.out / "run", out=options.out / "out", **judge_settings(options))
    print(results)
    return results


def realsumm(options: argparse.Namespace) -> None:
    items = [json.loads(line) for line in options.data.read_text(encoding="utf-8").splitlines()]
    rng = random.Random(0)
    rng.shuffle(items)
    held_out = list(dict.fromkeys(item["doc"] for item in items))[TUNING_ARTICLES:]
    usable = [item for item in items if item["doc"] in held_out and len(item["criteria"]) >= CRITERIA_EACH]
    cases, labels = [], []
    for number, item in enumerate(rng.sample(usable, SUMMARIES)):
        name, criteria = f"{item['system'][:3]}-{number}", rng.sample(item["criteria"], CRITERIA_EACH)
        leaves = [{"id": str(one["id"]), "fact": one["text"]} for one in criteria]
        cases.append(({"id": name, "goal": "Summarise the news article.", "checkpoints": leaves}, item["text"]))
        labels += [{"task": name, "checkpoint": one["id"], "label": one["label"]} for one in criteria]
    results = grade(cases, options)
    for prefix, title in (("", "All"), ("abs", "Abstractive summaries"), ("ext", "Extractive summaries")):
        lines = [json.dumps(label) for label in labels if label["task"].startswith(prefix)]
        (path := options.out / f"labels-{prefix or 'all'}.jsonl").write_text("\n".join(lines), encoding="utf-8")
        print(f"\n{title}", replace(gta_grader.calibrate(results.out, path), disagreements=[]), sep="\n")


def llmbar(options: argparse.Namespace) -> None:
    rng, parts = random.Random(0), sorted(options.data.rglob("dataset.json"))
    leaf = {"id": "done", "requirement": "The response does what the goal asks, exactly and correctly."}
    cases, pairs = [], []
    for path in parts:
        for pair in rng.sample(json.loads(path.read_text(encoding="utf-8")), PAIRS // len(parts)):
            better, worse = (f"pair-{len(pairs)}-{side}" for side in (pair["label"], 3 - pair["label"]))
            pairs.append((path.parent.name, better, worse))
            for name in (better, worse):
                cases.append(({"id": name, "goal": pair["input"], "checkpoints": [leaf]}, pair[f"output_{name[-1]}"]))
    scores = {result.task: result.score for result in grade(cases, options)}
    outcomes = Counter((part, _outcome(scores[better], scores[worse])) for part, better, worse in pairs)
    print(*(f"{part} {outcome}: {count}" for (part, outcome), count in sorted(outcomes.items())), sep="\n")
    right = sum(count for (_, outcome), count in outcomes.items() if outcome == "right")
    low, high = wilson(right, len(pairs))
    print(f"Prefers the better output in {right} of {len(pairs)} pairs (95% interval {low:.0%} to {high:.0%})")


def _outcome(better: float | None, worse: float | None) -> str:
    if better is None or worse is None:
        return "ungraded"
    return "right" if better > worse else "tie" if better == worse else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=["realsumm", "llmbar"])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    add_judge_options(parser)
    options = parser.parse_args()
    {"realsumm": realsumm, "llmbar": llmbar}[options.name](options)


if __name__ == "__main__":
    main()
