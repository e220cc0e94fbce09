"""Adds up task results as they arrive, keeping a few numbers for each."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from gta_grader.grading.effort import EffortTally
from gta_grader.grading.rounds import RunInRounds, changes
from gta_grader.grading.shares import Ledgers, scale_of, shares_of
from gta_grader.model import Run, Task
from gta_grader.model.published import RULES
from gta_grader.model.results import Assisted, Figures, RunSummary, Scores, TaskResult, in_order
from gta_grader.model.statistics.ledger import Ledger
from gta_grader.model.statistics.rate import Rate

# In every summary, if only as null.
_ALWAYS = ("root_score", "root_sr", "leaf_sr", "tool_sr")


@dataclass(slots=True)
class _Part:
    """The tasks of a run, or of one of its tags."""

    tasks: "array[int]" = field(default_factory=lambda: array("I"))
    statuses: Counter[str] = field(default_factory=Counter)
    metrics: set[str] = field(default_factory=lambda: set(_ALWAYS))


class _Tally:
    """Every trial covers every task, so pooling them equals averaging within each task first."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._ledgers = Ledgers(Ledger)
        self.whole = _Part()
        self.by_tag: defaultdict[str, _Part] = defaultdict(_Part)
        self.effort = EffortTally()

    def add(self, task: Task, result: TaskResult) -> None:
        self.effort.add(task, result.success, result.effort)
        is_new = task.id not in self._numbers
        number = self._numbers.setdefault(task.id, len(self._numbers))
        shares = shares_of(result)
        for name, share in shares.items():
            self._ledgers[name].add(number, share)
        for part in (self.whole, *(self.by_tag[tag] for tag in set(task.tags))):
            if is_new:
                part.tasks.append(number)
            part.statuses[result.status] += 1
            part.metrics.update(shares)

    def scores(self, part: _Part) -> Scores:
        scores = Scores(
            tasks=len(part.tasks),
            missing=part.statuses["missing"],
            incomplete=part.statuses["incomplete"],
            metrics=dict.fromkeys(in_order(part.metrics)),
            bounds={},
        )
        for name in scores.metrics:
            rate = Rate(self._ledgers[name].of(part.tasks) if name in self._ledgers else ())
            if rate.tasks or name == "root_score":  # Which is wholly open if every task was left out.
                ends = rate.bounds(scale_of(name))
                scores.metrics[name], scores.bounds[name] = ends.value, (ends.low, ends.high)
            if interval := rate.interval(scale_of(name)):
                scores.intervals[name] = interval
        return scores


class RunTally:
    """All the trials of one name."""

    def __init__(self, trials: Sequence[Run]) -> None:
        self._trials = trials
        self._first = _Tally()
        self._published: defaultdict[str, dict[str, list[Figures]]] = defaultdict(dict)
        self._flags: Counter[str] = Counter()
        self._stages: Counter[str] = Counter()
        self._has_effort = False
        rounds = max(run.rounds if isinstance(run, RunInRounds) else 1 for run in trials)
        self._later = {number: (_Tally(), Counter[str]()) for number in range(2, rounds + 1)}

    def add(self, task: Task, result: TaskResult) -> None:
        self._first.add(task, result)
        if task.scoring and result.published:
            group = task.tags[0] if task.tags and RULES[task.scoring].of_group else ""
            self._published[task.scoring].setdefault(group, []).append(result.published)
        for kind in {flag.kind for flag in result.flags}:
            self._flags[kind] += 1
        for one in result.checkpoints:
            if one.flags:
                self._flags.update(one.flags)
            if one.stage:
                self._stages[one.stage.name] += 1
        self._has_effort |= result.effort is not None

    def add_later(self, task: Task, rounds: Sequence[TaskResult]) -> None:
        """`rounds` are all that the task had, from the first."""
        for number, (tally, counts) in self._later.items():
            result = rounds[:number][-1]
            tally.add(task, result)
            counts.update(changes(task, rounds[0], result), continued=int(result.round == number))

    def summary(self) -> RunSummary:
        trials = len(self._trials)
        published: Figures = {}
        for scoring, groups in sorted(self._published.items()):
            of_group = RULES[scoring].of_group
            tasks = [of_group(group) for group in groups.values()] if of_group else groups[""]
            prefix = f"{scoring}/" if len(self._published) > 1 else ""
            published |= {prefix + name: figure for name, figure in RULES[scoring].of_run(tasks).items()}
        scores = self._first.scores(self._first.whole)
        return RunSummary(
            **asdict(scores),
            effort=self._first.effort.summary(trials, scores.metrics["root_score"]) if self._has_effort else None,
            stages=dict(sorted(self._stages.items(), key=lambda item: (-item[1], item[0]))),
            trials=trials,
            published=published,
            by_tag={tag: self._first.scores(part) for tag, part in sorted(self._first.by_tag.items())},
            flags=dict(sorted(self._flags.items())),
            assisted=list(self._assisted(scores.metrics["root_score"])),
            paths=[str(run.path) for run in self._trials],
        )

    def _assisted(self, first: float | None) -> Iterator[Assisted]:
        for number, (tally, counts) in self._later.items():
            if counts["continued"]:
                scores, effort = tally.scores(tally.whole), tally.effort.summary(len(self._trials), None)
                score = scores.metrics["root_score"]
                figures: dict[str, Any] = {**asdict(scores), **counts}
                yield Assisted(
                    **figures,
                    round=number,
                    gain=None if score is None or first is None else round(score - first, 12),
                    seconds=effort.seconds.total,
                    cost=effort.cost.total,
                )
