"""Measures the embedded judge against labels, through the same interface as a grading job.

    python benchmarks/embedded_judge.py realsumm items.jsonl [--part tune] [--summaries 4]
    python benchmarks/embedded_judge.py paraphrases benchmarks/embedded_paraphrases.yaml [--part tune]
    python benchmarks/embedded_judge.py files facts.jsonl
    python benchmarks/embedded_judge.py claims requirement_cases.jsonl
    python benchmarks/embedded_judge.py scale

docs/embedded-judge.md describes the data.
"""

import argparse
import asyncio
import json
import random
import re
import resource
import tempfile
import time
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import yaml
from pptx import Presentation

from gta_grader.evidence import Evidence, Library
from gta_grader.judges.embedded import EmbeddedJudge
from gta_grader.model import Checkpoint, Submission, Task
from gta_grader.runtime.store import Store


class Case(NamedTuple):
    fact: str
    is_met: bool
    kind: str
    # What the intervals resample.
    cluster: str


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def realsumm(options, library):
    """Alternate articles, in order of id, are for tuning and for reporting."""
    by_article = defaultdict(list)
    for item in rows_of(options.data):
        by_article[item["doc"]].append(item)
    chooser = random.Random(0)
    for article in sorted(by_article)[options.part == "test" :: 2]:
        for item in chooser.sample(by_article[article], options.summaries):
            kind = {"abs": "abstractive", "ext": "extractive"}[item["system"][:3]]
            cases = [Case(one["text"], bool(one["label"]), kind, article) for one in item["criteria"]]
            yield Submission(final_message=item["text"]), cases


def paraphrases(options, library):
    for style, works in yaml.safe_load(options.data.read_bytes()).items():
        for number, work in list(enumerate(works))[options.part == "test" :: 2]:
            file = options.scratch / f"{style}-{number}.{'pptx' if 'slides' in work else 'md'}"
            if "slides" in work:
                save_deck(work["slides"], file)
            else:
                file.write_text(work["text"], "utf-8")
            cases = [Case(fact, label == "met", style, file.name) for label in ("met", "unmet") for fact in work[label]]
            yield Submission(files={file.name: file}), cases


def save_deck(slides, file):
    deck = Presentation()
    for title, *bullets in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(bullets)
    deck.save(file)


def claims(options, library):
    for row in rows_of(options.data):
        if row["claim"]:
            is_met = bool(row["label"]) == (row["claim_expected"] == "present")
            file = options.scratch / row["file"]
            file.write_text(row["text"], "utf-8")
            yield Submission(files={file.name: file}), [Case(row["claim"], is_met, row["kind"], row["id"])]


def files(options, library):
    """Facts made from the sentence or the table row that holds each listed string, and false twins of them."""
    strings = defaultdict(list)
    for row in rows_of(options.data):
        strings[options.data.parent / row["file"]].append(row["text"])
    chooser = random.Random(0)
    found = []
    for file, texts in strings.items():
        submission = Submission(files={file.name: file})
        (exhibit,) = evidence_of(submission, ["Any."], library).files
        sentences = re.split(r"(?<=[.!?])\s+|\n(?![a-z])", exhibit.document.text)
        sentences = [" ".join(one.split()).lstrip("-•*# ") for one in sentences if "\t" not in one]
        sentences = [one for one in sentences if re.fullmatch(r"[A-Z]\S*( \S+){5,40}\.", one)]
        held = sorted({one for text in texts for one in [one for one in sentences if text in one][:1]})
        cases = [case for one in held for case in sentence_cases(one, exhibit.document.text)]
        cases += [case for text in texts for case in row_cases(text, exhibit.tables(), chooser)]
        found.append((file, submission, held, cases))
    for file, submission, _, cases in found:
        others = [
            one for other, _, held, _ in found if other.parent.parent.name != file.parent.parent.name for one in held
        ]
        cases.append((chooser.choice(others), False, "sentence of another task"))
        yield submission, [Case(*case, str(file)) for case in dict.fromkeys(cases)]


def sentence_cases(sentence, text):
    yield sentence, True, "sentence"
    if (number := re.search(r"\d+", sentence)) and not re.search(rf"\b{int(number[0]) + 7}\b", text):
        yield sentence.replace(number[0], str(int(number[0]) + 7), 1), False, "sentence, number altered"
    if " not " not in sentence:
        negated = re.sub(r" (is|are|was|were|will|should|must|can) ", r" \1 not ", sentence, count=1)
        if negated != sentence:
            yield negated, False, "sentence, negated"


def row_cases(text, tables, chooser):
    for table in tables:
        # A sheet may stack tables, so only the first run of full rows is taken, and only if words head it.
        runs = groupby(table.rows, lambda row: sum(map(bool, row)) > 2)
        rows = next((list(run) for is_full, run in runs if is_full), [])
        if not rows or any(re.fullmatch(r"[\W\d]+", label) for label in rows[0]):
            continue
        for row in rows[1:]:
            is_named = re.search("[A-Za-z]{3}", row[0]) and [other[0] for other in rows].count(row[0]) == 1
            columns = [at for at, label in enumerate(rows[0][: len(row)]) if at and re.search("[A-Za-z]{3}", label)]
            columns = [at for at in columns if is_value(row[at]) and rows[0].count(rows[0][at]) == 1]
            if is_named and columns and any(text in cell for cell in row):
                at = chooser.choice(columns)
                yield f"The {rows[0][at]} for {row[0]} is {row[at]}.", True, "table cell"
                rivals = sorted({other[at] for other in rows[1:] if len(other) > at and is_value(other[at])})
                if rivals := [rival for rival in rivals if rival not in row[at]]:
                    yield f"The {rows[0][at]} for {row[0]} is {chooser.choice(rivals)}.", False, "cell of another row"
                return


def is_value(cell):
    return len(cell) < 40 and any(map(str.isalnum, cell))


def evidence_of(submission, facts, library):
    leaves = tuple(Checkpoint(id=str(number), fact=fact) for number, fact in enumerate(facts))
    return Evidence(Task(id="task", goal="Do the work.", checkpoints=leaves), submission, library)


def rates(outcomes):
    """Agreement on what was decided, the share decided, unmet facts passed, and met facts failed."""
    decided = [(score > 0) == case.is_met for case, score in outcomes if score is not None]
    passed = [bool(score) for case, score in outcomes if not case.is_met]
    failed = [score == 0 for case, score in outcomes if case.is_met]
    shares = decided, [score is not None for _, score in outcomes], passed, failed
    return [sum(share) / len(share) if share else None for share in shares]


def report(outcomes):
    kinds, clusters = defaultdict(list), defaultdict(list)
    for case, score in outcomes:
        kinds[case.kind].append((case, score))
        clusters[case.cluster].append((case, score))
    print("| Facts | Count | Agreement | Decided | Unmet passed | Met failed |\n|---|---|---|---|---|---|")
    for kind, some in [*sorted(kinds.items()), ("all", outcomes)]:
        print(f"| {kind} | {len(some)} |", *("|" if rate is None else f"{rate:.3f} |" for rate in rates(some)))
    chooser = random.Random(0)
    draws = [chooser.choices(list(clusters.values()), k=len(clusters)) for _ in range(1000)]
    columns = zip(*(rates([one for cluster in draw for one in cluster]) for draw in draws), strict=True)
    ranges = [sorted(rate or 0 for rate in column) for column in columns]
    print("| 95% interval | |", *(f"{values[25]:.3f}-{values[974]:.3f} |" for values in ranges))


async def measure(options, judge, library):
    outcomes, seconds = [], 0.0
    for submission, cases in DATA[options.set](options, library):
        evidence = evidence_of(submission, [case.fact for case in cases], library)
        started = time.process_time()
        verdicts = await judge.judge(evidence, list(evidence.task.walk()))
        seconds += time.process_time() - started
        for number, case in enumerate(cases):
            verdict = verdicts[str(number)]
            outcomes.append((case, verdict.score))
            if options.errors and verdict.score != 10 * case.is_met:
                print(case, verdict.score, verdict.reason, [quote.text for quote in verdict.quotes])
    report(outcomes)
    print(f"{seconds / len(outcomes):.3f} CPU s a fact")


async def scale(options, judge, library):
    """One fact in the last row of ever longer tables. The first size also loads the model."""
    for size in (10, 15_000, 150_000):
        file = options.scratch / "orders.csv"
        file.write_text("order,region,amount\n" + "".join(f"A{row},North,{row * 7 + 1}\n" for row in range(size + 1)))
        evidence = evidence_of(
            Submission(files={file.name: file}), [f"Order A{size} has amount {size * 7 + 1}."], library
        )
        assert evidence.files[0].document.passages
        started = time.process_time()
        (verdict,) = (await judge.judge(evidence, list(evidence.task.walk()))).values()
        print(f"{size} rows: score {verdict.score}, {time.process_time() - started:.2f} CPU s")


DATA = {"realsumm": realsumm, "paraphrases": paraphrases, "files": files, "claims": claims}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=[*DATA, "scale"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    parser.add_argument("--summaries", type=int, default=4, help="of each article's 25")
    parser.add_argument("--errors", action="store_true", help="list what was wrong or undecided")
    options = parser.parse_args()
    if options.set in DATA and not options.data:
        parser.error(f"{options.set} needs the path of its data")
    library, judge = Library(), EmbeddedJudge(Store(), progress=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        await (measure if options.set in DATA else scale)(options, judge, library)
    await judge.close()
    library.close()
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at peak")


if __name__ == "__main__":
    asyncio.run(main())
