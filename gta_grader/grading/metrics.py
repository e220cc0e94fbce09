"""Adds up task results as they arrive, keeping only sums."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from gta_grader.grading.effort import EffortTally
from gta_grader.grading.rounds import RunInRounds, changes
from gta_grader.model import FULL_MARKS, Bounds, Run, Task
from gta_grader.model.published import RULES
from gta_grader.model.results import Assisted, Figures, RunSummary, Scores, Share, TaskResult, in_order

_RATE_BOUNDS = {True: (100, 100), False: (0, 0), None: (0, 100)}
# Sums are kept in whole units of this many to a point, so that the order in which tasks finish cannot change them.
_UNITS = 10**12


class _Mean:
    def __init__(self) -> None:
        # The low sum, the high sum and the count of each group.
        self._groups: dict[str, tuple[int, int, int]] = {}
        self._may_be_zero = False

    def add(self, low: float, high: float, count: int = 1, group: str = "") -> None:
        lows, highs, counts = self._groups.get(group, (0, 0, 0))
        self._groups[group] = (lows + round(low * _UNITS), highs + round(high * _UNITS), counts + count * _UNITS)

    def add_share(self, share: Share) -> None:
        self.add(100 * share.low, 100 * share.high, share.of, share.group)
        self._may_be_zero |= share.may_be_larger

    def bounds(self) -> Bounds | None:
        if not (means := [(low / whole, high / whole) for low, high, whole in self._groups.values() if whole]):
            return None
        low, high = map(fmean, zip(*means, strict=True))
        return Bounds(0.0 if self._may_be_zero else low, high)


class _Tally:
    """Every trial covers every task, so pooling them equals averaging within each task first."""

    def __init__(self) -> None:
        self._statuses: Counter[str] = Counter()
        self._means = {name: _Mean() for name in ("root_score", "root_sr", "leaf_sr")}
        self.effort = EffortTally()

    def add(self, task: Task, result: TaskResult, leaves: Sequence[bool | None]) -> None:
        self.effort.add(task, result.success, result.effort)
        self._statuses[result.status] += 1
        if result.is_left_out:
            return
        self._means["root_score"].add(*result.bounds)
        self._means["root_sr"].add(*_RATE_BOUNDS[result.success])
        for passed in leaves:
            self._means["leaf_sr"].add(*_RATE_BOUNDS[passed])
        for name, share in result.shares.items():
            self._means.setdefault(name, _Mean()).add_share(share)

    def scores(self, trials: int) -> Scores:
        effort = self.effort.summary(trials, None)
        # Calls of unknown outcome are counted apart, so no later grading can move this rate.
        rate = effort.tool_sr.rate
        found = {name: mean.bounds() for name, mean in self._means.items()}
        found["root_score"] = found["root_score"] or Bounds(0, FULL_MARKS)  # Every task was left out.
        found |= {"tool_sr": None if rate is None else Bounds(rate, rate)}
        found |= {name: Bounds(*one.bounds) for name, one in effort.success_by_category.items()}
        bounds = {name: found[name] for name in in_order(found)}
        return Scores(
            tasks=self._statuses.total() // trials,
            missing=self._statuses["missing"],
            incomplete=self._statuses["incomplete"],
            metrics={name: ends.value if ends else None for name, ends in bounds.items()},
            bounds={name: (ends.low, ends.high) for name, ends in bounds.items() if ends},
        )


class RunTally:
    """All the trials of one name."""

    def __init__(self, trials: Sequence[Run]) -> None:
        self._trials = trials
        self._whole = _Tally()
        self._by_tag: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._published: defaultdict[str, dict[str, list[Figures]]] = defaultdict(dict)
        self._flags: Counter[str] = Counter()
        self._stages: Counter[str] = Counter()
        self._has_effort = False
        rounds = max(run.rounds if isinstance(run, RunInRounds) else 1 for run in trials)
        self._later = {number: (_Tally(), Counter[str]()) for number in range(2, rounds + 1)}

    def add(self, task: Task, result: TaskResult) -> None:
        leaves = [leaf.passed for leaf in result.rated_leaves()]
        for tally in (self._whole, *(self._by_tag[tag] for tag in set(task.tags))):
            tally.add(task, result, leaves)
        if task.scoring and result.published:
            group = task.tags[0] if task.tags and RULES[task.scoring].of_group else ""
            self._published[task.scoring].setdefault(group, []).append(result.published)
        self._flags.update({flag.kind for flag in result.flags})
        self._flags.update(flag for one in result.checkpoints for flag in one.flags)
        self._stages.update(one.stage.name for one in result.checkpoints if one.stage)
        self._has_effort |= result.effort is not None

    def add_later(self, task: Task, rounds: Sequence[TaskResult]) -> None:
        """`rounds` are all that the task had, from the first."""
        for number, (tally, counts) in self._later.items():
            result = rounds[:number][-1]
            tally.add(task, result, [leaf.passed for leaf in result.rated_leaves()])
            counts.update(changes(task, rounds[0], result), continued=int(result.round == number))

    def summary(self) -> RunSummary:
        trials = len(self._trials)
        published: Figures = {}
        for scoring, groups in sorted(self._published.items()):
            of_group = RULES[scoring].of_group
            tasks = [of_group(group) for group in groups.values()] if of_group else groups[""]
            prefix = f"{scoring}/" if len(self._published) > 1 else ""
            published |= {prefix + name: figure for name, figure in RULES[scoring].of_run(tasks).items()}
        scores = self._whole.scores(trials)
        return RunSummary(
            **asdict(scores),
            effort=self._whole.effort.summary(trials, scores.metrics["root_score"]) if self._has_effort else None,
            stages=dict(sorted(self._stages.items(), key=lambda item: (-item[1], item[0]))),
            trials=trials,
            published=published,
            by_tag={tag: tally.scores(trials) for tag, tally in sorted(self._by_tag.items())},
            flags=dict(sorted(self._flags.items())),
            assisted=list(self._assisted(scores.metrics["root_score"])),
            paths=[str(run.path) for run in self._trials],
        )

    def _assisted(self, first: float | None) -> Iterator[Assisted]:
        for number, (tally, counts) in self._later.items():
            if counts["continued"]:
                scores, effort = tally.scores(len(self._trials)), tally.effort.summary(len(self._trials), None)
                score = scores.metrics["root_score"]
                figures: dict[str, Any] = {**asdict(scores), **counts}
                yield Assisted(
                    **figures,
                    round=number,
                    gain=None if score is None or first is None else round(score - first, 12),
                    seconds=effort.seconds.total,
                    cost=effort.cost.total,
                )
