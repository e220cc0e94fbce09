"""Holds a grading against the user's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gta_grader.grading.overrides import is_met
from gta_grader.model import InputError
from gta_grader.model.results import CheckpointResult, Summary, TaskResult
from gta_grader.reports import agreement
from gta_grader.reports.agreement import Counts, Estimate, Sample
from gta_grader.reports.labels import Label, by_leaf
from gta_grader.reports.table import aligned

_WORST = 10


@dataclass(frozen=True, slots=True)
class Disagreement:
    run: str
    trial: int
    task: str
    checkpoint: str
    requirement: str
    label: bool
    score: float
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Calibration:
    """Rates are percentages. A figure is None where the labels cannot give it, as with no unmet leaf among them."""

    labels: int
    compared: int
    # Labelled leaves that no judge decided: ungraded, blocked, or decided by code.
    left_out: dict[str, int]
    accuracy: Estimate | None
    kappa: Estimate | None
    false_pass_rate: Estimate | None
    false_fail_rate: Estimate | None
    # By run.
    leaf_sr: dict[str, float | None]
    corrected_leaf_sr: dict[str, Estimate | None]
    disagreements: list[Disagreement]

    def __str__(self) -> str:
        left_out = ", ".join(f"{count} {why}" for why, count in self.left_out.items())
        lines = [
            f"Compared {self.compared} of {self.labels} labels" + (f" (left out: {left_out})." if left_out else ".")
        ]
        rows = [
            ["", "Value", "95% interval"],
            ["Accuracy", *_cells(self.accuracy)],
            ["Cohen's kappa", *_cells(self.kappa, "{:.2f}")],
            ["False passes, of the unmet", *_cells(self.false_pass_rate)],
            ["False fails, of the met", *_cells(self.false_fail_rate)],
        ]
        for name, rate in self.leaf_sr.items():
            judged = "" if rate is None else f" from {rate:.1f}%"
            rows.append([f"Leaf SR of {name}, corrected{judged}", *_cells(self.corrected_leaf_sr[name])])
        lines += ["", aligned(rows)]
        for one in self.disagreements:
            verdicts = f"labelled {'met' if one.label else 'not met'}, scored {one.score:g}"
            lines += [
                "",
                f"{one.run} / {one.task} / {one.checkpoint}: {verdicts}",
                f"  {one.requirement}",
                f"  {one.reason}",
            ]
        return "\n".join(lines)


def calibrate_results(summary: Summary, results: Iterable[TaskResult], labels: Sequence[Label]) -> Calibration:
    threshold = summary.settings["threshold"]
    waiting = by_leaf(labels, {name: run.trials for name, run in summary.runs.items()})
    by_task: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    leaves: defaultdict[str, Counter[tuple[bool, bool | None]]] = defaultdict(Counter)
    left_out: Counter[str] = Counter()
    wrong = []
    for result in results:
        result.checkpoints = [_as_graded(leaf, threshold) for leaf in result.checkpoints]
        leaves[result.run].update((_why_not_judged(leaf) is None, leaf.passed) for leaf in result.rated_leaves())
        for leaf in result.checkpoints:
            if not (label := waiting.pop((result.run, result.trial, result.task, leaf.id), None)):
                continue
            why = "given to other work" if label.work not in (None, result.work) else _why_not_judged(leaf)
            if why or leaf.score is None:
                left_out[why or "ungraded"] += 1
                continue
            met = is_met(leaf.score, leaf.weight < 0, threshold)
            by_task[result.task][2 * (not met) + (not label.met)] += 1
            if met != label.met:
                found = (result.run, result.trial, result.task, leaf.id, leaf.requirement)
                wrong.append(Disagreement(*found, label.met, leaf.score, leaf.reason))
    if waiting:
        raise InputError(
            *(f"{one.where}: the results have no {one.task} / {one.checkpoint}" for one in waiting.values())
        )
    if not by_task:
        raise InputError(f"no labelled leaf was decided by a judge ({', '.join(left_out)})")
    sample = Sample([Counts(*counts) for counts in by_task.values()])
    return Calibration(
        labels=sum(sample.total) + left_out.total(),
        compared=sum(sample.total),
        left_out=dict(left_out),
        accuracy=sample.rate(agreement.agreements),
        kappa=sample.kappa(),
        false_pass_rate=sample.rate(agreement.false_passes),
        false_fail_rate=sample.rate(agreement.false_fails),
        leaf_sr={name: run.metrics["leaf_sr"] for name, run in summary.runs.items()},
        corrected_leaf_sr={name: _corrected(leaves[name], sample) for name in summary.runs},
        disagreements=sorted(wrong, key=lambda one: -abs(one.score - 10 * one.label))[:_WORST],
    )


def _as_graded(leaf: CheckpointResult, threshold: float) -> CheckpointResult:
    """As it was before a label took its place."""
    if not leaf.overruled:
        return leaf
    by, score = leaf.overruled.by, leaf.overruled.score
    passed = None if score is None else is_met(score, leaf.weight < 0, threshold) != (leaf.weight < 0)
    return replace(leaf, by=by, score=score, passed=passed, status="ungraded" if score is None else "graded")


def _why_not_judged(leaf: CheckpointResult) -> str | None:
    if not leaf.leaf:
        return "groups"
    if leaf.status != "graded":
        return leaf.status
    return "decided by code" if leaf.by == "rule" or (leaf.by or "").startswith("check:") else None


def _corrected(leaves: Counter[tuple[bool, bool | None]], sample: Sample) -> Estimate | None:
    """Only the judged leaves are corrected. Like Leaf SR itself, it is not stated while any leaf is open."""
    judged, still_open = leaves[True, True] + leaves[True, False], leaves[True, None] + leaves[False, None]
    share = sample.corrected(leaves[True, True] / judged) if judged else Estimate(0, 0, 0)
    if share is None or not leaves or still_open:
        return None
    return Estimate(
        *(100 * (leaves[False, True] + judged * end) / leaves.total() for end in (share.value, share.low, share.high))
    )


def _cells(estimate: Estimate | None, form: str = "{:.1f}%") -> list[str]:
    if estimate is None:
        return ["-", "-"]
    return [form.format(estimate.value), f"{form.format(estimate.low)} to {form.format(estimate.high)}"]
