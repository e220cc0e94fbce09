"""From the folders of gradings to a comparison."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

from gta_grader.grading.out_folder import OutFolder
from gta_grader.grading.shares import scale_of
from gta_grader.model import InputError
from gta_grader.model.results import in_order
from gta_grader.model.statistics.difference import Difference, holm
from gta_grader.model.statistics.rate import Rate
from gta_grader.model.statistics.student import ALPHA
from gta_grader.model.statistics.trials import Successes, in_all, in_some, pass_rate
from gta_grader.reports.comparison import caveats
from gta_grader.reports.comparison.findings import Change, ComparedRun, Figure, Pair
from gta_grader.reports.comparison.gate import WORST_FIRST, judge_gate
from gta_grader.reports.comparison.pairing import choose_pairs, label_runs
from gta_grader.reports.comparison.records import RunRecord, read_into, runs_in
from gta_grader.reports.comparison.regressions import LeafChanges, describe
from gta_grader.reports.comparison.showing import Comparison
from gta_grader.reports.table import metric_title


def compare_gradings(
    outs: Sequence[OutFolder], baseline: str | None, metric: str, max_drop: float | None
) -> Comparison:
    _check_gate(baseline, max_drop)
    gradings = [runs_in(out) for out in outs]
    runs = [run for grading in gradings for run in grading]
    label_runs(runs)
    chosen, unpaired = choose_pairs(gradings, baseline)
    numbers: dict[str, int] = {}
    for grading, out in zip(gradings, outs, strict=True):
        read_into(grading, out, numbers)
    ids = list(numbers)
    compared = {run.label: _compared(run) for run in runs}
    metric = _known_metric(metric, compared)

    warnings = [line for run in runs for line in caveats.of_run(run)]
    paired, measured, leaves = [], [], []
    for first, second in chosen:
        if not (shared := [task for task in first.attempts if task in second.attempts]):
            unpaired.append(f"{first.label} and {second.label} have no scored task in common")
            continue
        warnings += caveats.of_pair(first, second, shared, ids)
        paired.append((first, second, len(shared)))
        measured.append(_changes(first, second, shared, len(chosen)))
        leaves.append(LeafChanges(first, second, shared, len(chosen)))
    # A gate must not pass on runs that it never compared.
    if not paired or (unpaired and max_drop is not None):
        raise InputError(*unpaired)
    _correct(measured)
    pairs = [
        Pair(
            baseline=first.label,
            candidate=second.label,
            tasks=tasks,
            better=_better(changes.get(metric), first, second),
            metrics=changes,
            leaves_improved=moved.improved,
            leaves_regressed=moved.regressed,
            regressions=regressions,
            gate=None if max_drop is None else judge_gate(first, second, metric, max_drop, ids),
        )
        for (first, second, tasks), changes, moved, regressions in zip(
            paired, measured, leaves, describe(leaves), strict=True
        )
    ]
    gate = min((pair.gate.outcome for pair in pairs if pair.gate), key=WORST_FIRST.index, default=None)
    return Comparison(
        metric=metric, max_drop=max_drop, gate=gate, runs=compared, pairs=pairs, warnings=[*unpaired, *warnings]
    )


def _check_gate(baseline: str | None, max_drop: float | None) -> None:
    if max_drop is None:
        return
    if baseline is None:
        raise InputError("--max-drop needs --baseline, the run that others must not fall below")
    if not isfinite(max_drop) or max_drop < 0:
        raise InputError(f"--max-drop {max_drop}: give the fall that is allowed, as a number from 0 up")


def _known_metric(given: str, runs: dict[str, ComparedRun]) -> str:
    known = in_order({"root_score", *(name for run in runs.values() for name in run.metrics)})
    for name in known:
        if _spelling(given) in (_spelling(name), _spelling(metric_title(name))):
            return name
    raise InputError(f"--metric {given}: no run has it; they have {', '.join(known)}")


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _figure(measure: Rate | Difference, scale: int) -> Figure:
    bounds = measure.bounds(scale)
    return Figure(bounds.value, (bounds.low, bounds.high), measure.interval(scale))


def _compared(run: RunRecord) -> ComparedRun:
    rates = {name: Rate(run.ledgers[name].of(run.attempts)) for name in in_order(run.ledgers)}
    trials = run.summary.trials
    each_k = range(1, trials + 1) if trials > 1 and run.attempts else ()
    outcomes = ([attempt.success for attempt in attempts] for attempts in run.attempts.values() if each_k)
    tasks = Counter(Successes(one.count(True), len(one) - one.count(False), len(one)) for one in outcomes)
    return ComparedRun(
        tasks=run.summary.tasks,
        trials=trials,
        missing=run.summary.missing,
        incomplete=run.summary.incomplete,
        metrics={name: _figure(rate, scale_of(name)) for name, rate in rates.items() if rate.tasks},
        pass_at={k: _figure(pass_rate(tasks, in_some, k), 100) for k in each_k},
        pass_all={k: _figure(pass_rate(tasks, in_all, k), 100) for k in each_k},
    )


def _changes(first: RunRecord, second: RunRecord, tasks: Sequence[int], pairs: int) -> dict[str, Change]:
    changes = {}
    for name in in_order(first.ledgers.keys() & second.ledgers.keys()):
        found = Difference(zip(first.ledgers[name].of(tasks), second.ledgers[name].of(tasks), strict=True))
        if found.first.tasks and found.second.tasks:
            scale = scale_of(name)
            changes[name] = Change(
                baseline=_figure(found.first, scale),
                candidate=_figure(found.second, scale),
                difference=_figure(found, scale),
                p=found.p(),
                corrected_p=None,
                **{outcome: found.outcomes[outcome] for outcome in ("wins", "ties", "losses", "open")},
                tasks_needed=found.tasks_needed(pairs),
            )
    return changes


def _correct(pairs: Sequence[dict[str, Change]]) -> None:
    for name in {name for changes in pairs for name in changes}:
        tested = [(changes, p) for changes in pairs if name in changes and (p := changes[name].p) is not None]
        for (changes, _), corrected in zip(tested, holm([p for _, p in tested]), strict=True):
            changes[name] = replace(changes[name], corrected_p=corrected)


def _better(change: Change | None, baseline: RunRecord, candidate: RunRecord) -> str | None:
    if change is None or change.corrected_p is None or change.corrected_p >= ALPHA:
        return None
    return candidate.label if change.difference.bounds[0] > 0 else baseline.label
