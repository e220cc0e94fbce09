"""Submissions from GTA-Atomic's prediction files."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from gta_grader.model import InputError, Submission, Task
from gta_grader.model.atomic.steps import Prediction
from gta_grader.suites.atomic_matching import Matcher
from gta_grader.suites.atomic_steps import flattened, gold_calls, is_step_by_step, read_step, structured
from gta_grader.suites.data_file import DataFile
from gta_grader.traces.gta import read_steps
from gta_grader.traces.values import Record, mapping

_NAMED = 5


def read_atomic(paths: Sequence[Path], tasks: Mapping[str, Task], warnings: list[str]) -> dict[str, Submission]:
    """One for every task if any is answered, since even a missing answer has the mode of its run."""
    files = {path: _records(path) for path in paths}
    step_by_step = _mode(files)
    answers = _answers(files, tasks, warnings)
    if not answers:
        return {}
    steps = (step for record in answers.values() for step in flattened(record.get("prediction")))
    is_text = not any(mapping(step).get("tool_calls") for step in steps)
    found = {name: _submission(answers.get(name, {}), task, step_by_step, is_text) for name, task in tasks.items()}
    where = paths[0] if len(paths) == 1 else paths[0].parent
    missing = [name for name in tasks if name not in answers]
    malformed = [name for name in answers if _is_malformed(found[name].prediction)]
    _note(warnings, f"{where}: tasks with no record, which score 0", missing)
    _note(warnings, f"{where}: tasks with a malformed prediction or step, which earns nothing", malformed)
    return found


def _records(path: Path) -> dict[str, object]:
    data = DataFile(path).data
    records = {str(place): one for place, one in enumerate(data)} if isinstance(data, list) else mapping(data)
    # A job that was stopped early may leave a shard with no records.
    if data != {} and not any("prediction" in mapping(record) for record in records.values()):
        raise InputError(f"{path}: is not a GTA-Atomic predictions file; no record in it has a `prediction`")
    return {str(key): record for key, record in records.items()}


def _mode(files: Mapping[Path, dict[str, object]]) -> bool:
    """Whether the run is step by step, as most records of each file show."""
    modes = {}
    for path, records in files.items():
        votes = Counter(is_step_by_step(mapping(record)) for record in records.values())
        if votes[True] or votes[False]:
            modes[votes[True] > votes[False]] = path
    if len(modes) > 1:
        raise InputError(f"{modes[True]}: is step by step, but {modes[False].name} is end to end; give each as a RUN")
    return True in modes


def _answers(
    files: Mapping[Path, dict[str, object]], tasks: Mapping[str, Task], warnings: list[str]
) -> dict[str, Record]:
    matcher, start = Matcher(tasks.values()), 0
    answers: dict[str, Record] = {}
    for path, records in files.items():
        doubts: defaultdict[str, list[str]] = defaultdict(list)
        # What is known by content comes first.
        for key, (task, is_unclear) in sorted(matcher.match(records, start).items(), key=lambda one: one[1].is_unclear):
            if task is None:
                doubts["left out because several tasks fit them" if is_unclear else "that match no task"].append(key)
            elif task.id in answers:
                doubts["left out because an earlier one answers their task"].append(key)
            else:
                answers[task.id] = mapping(records[key])
                doubts["matched by their position alone"] += [key] if is_unclear else []
        start += len(records)
        for doubt, keys in doubts.items():
            _note(warnings, f"{path}: records {doubt}", keys)
    return answers


def _submission(record: Record, task: Task, step_by_step: bool, is_text: bool) -> Submission:
    gold = tuple(gold_calls(record))
    if not isinstance(record.get("prediction"), list | str):
        return Submission(prediction=Prediction(step_by_step, None, gold))
    steps = structured(record["prediction"], task, step_by_step=step_by_step, is_text=is_text)
    prediction = Prediction(step_by_step, tuple(map(read_step, steps)), gold)
    trace = read_steps(steps)
    # Step by step no tool ran, so the calls are no trace of what happened.
    return Submission(
        final_message=trace.final or "", trace=trace if steps and not step_by_step else None, prediction=prediction
    )


def _is_malformed(prediction: Prediction | None) -> bool:
    return not (prediction and prediction.steps) or any(step.kind == "malformed" for step in prediction.steps)


def _note(warnings: list[str], what: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        warnings.append(f"{what}: {', '.join(name[:40] for name in names[:_NAMED])}{more}")
