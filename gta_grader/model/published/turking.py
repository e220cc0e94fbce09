"""TurkingBench as its own code scores it. docs/turkingbench.md lists where that departs from our metrics."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import fsum, isfinite
from statistics import fmean
from string import punctuation

from gta_grader.model.forms.fields import Question, absent_fields, questions, tree_for
from gta_grader.model.forms.metrics import flags_of, shares
from gta_grader.model.forms.scoring import closeness, is_blank, rouge_l
from gta_grader.model.forms.state import FormState, Value, as_list, as_text
from gta_grader.model.published.rule import Measures, Rule
from gta_grader.model.results import Figures
from gta_grader.model.submission import Submission
from gta_grader.model.task import Task

# The cells that pandas 1.5 reads as missing.
_MISSING = re.compile(r"|#N/A( N/A)?|#NA|-?1\.#(IND|QNAN)|-?(NaN|nan)|<NA>|N/A|n/a|NA|NULL|null")
_NO_PUNCTUATION = str.maketrans("", "", punctuation)
_WORD = re.compile(r"[a-z0-9]+")
# Beside each of an instance's means stands the number of fields in it.
_COUNT = "_fields"


def published_score(kind: str, answers: Sequence[str], value: Value) -> float | None:
    """None where the benchmark skips the field, raises an error or gives NaN."""
    cells = ["" if _MISSING.fullmatch(cell) else cell for cell in answers]
    text = as_text(value)
    if kind in ("text", "textarea"):
        return max((_likeness(cell, text) for cell in cells if not is_blank(cell)), default=None)
    if kind in ("radio", "select"):
        return float(_normal(text) == _normal(_majority(kind, cells)))
    if kind == "checkbox":
        return float(_ticks(value) in map(_ticks, cells))
    wanted = [number for number in map(_number, cells) if number is not None]
    if kind != "range" or len(wanted) < len(cells):
        return None
    return 0 if (number := _number(text)) is None else closeness(wanted, number)


def _likeness(cell: str, text: str) -> float:
    cell, text = (_shortest(one.replace("&amp;", "&")) for one in (cell, text))
    return 1 if cell == text else rouge_l(_WORD.findall(cell.lower()), _WORD.findall(text.lower()))


def _majority(kind: str, cells: Sequence[str]) -> str:
    votes = Counter(map(_shortest, cells))
    if kind == "select" and "" in votes and all(_number(cell) is not None for cell in cells if cell):
        votes[""] = 1  # No two NaNs of a numeric column are equal.
    winner = votes.most_common(1)[0][0]
    return winner or ("nan" if kind == "select" else "")


def _ticks(value: Value) -> str:
    return _normal("|".join(sorted(as_list(value))))


def _normal(text: str) -> str:
    return " ".join(_shortest(text).lower().translate(_NO_PUNCTUATION).split())


def _shortest(text: str) -> str:
    number = _number(text)
    return text if number is None else str(int(number) if number.is_integer() else number)


def _number(text: str) -> float | None:
    try:
        return number if isfinite(number := float(text)) else None
    except ValueError:
        return None


def _of_submission(task: Task, scores: Mapping[str, float | None], submission: Submission | None) -> Measures:
    form = submission.form if submission else None
    asked = questions(task, form)
    scored = [one for one in asked if one.is_scored]
    is_open = any(scores.get(one.leaf.id) is None for one in scored)
    return Measures(
        shares(scored, scores, group=task.tags[0] if task.tags else ""),
        {"score": None, f"score{_COUNT}": None} if is_open else _of_instance(asked, form),
        tuple(flags_of(scored, absent_fields(task, form), form)),
    )


def _of_instance(asked: Sequence[Question], form: FormState | None) -> Figures:
    """Means from 0 to 1, over the fields that are displayed at the end."""
    pools: defaultdict[str, list[float]] = defaultdict(list)
    for one in asked:
        kind, value = one.field.kind, one.value(form)
        if one.field.first_shown and (idle := published_score(kind, one.answers, one.field.initial)) is not None:
            pools["do_nothing"].append(idle)
        if form and form.shown_at_end is not None:
            is_shown = one.name in form.shown_at_end
        else:
            is_shown = one.field.first_shown or value != one.field.initial
        if is_shown and (earned := published_score(kind, one.answers, value)) is not None:
            for name in ("score", f"field_score_{kind}"):
                pools[name].append(earned if form else 0)
    figures: Figures = {"score": None, f"score{_COUNT}": 0}
    for name, pool in pools.items():
        figures |= {name: fmean(pool), name + _COUNT: len(pool)}
    return figures


def _of_group(instances: Sequence[Figures]) -> Figures:
    """Pools every field of one of the benchmark's tasks."""
    if any(one.get(f"score{_COUNT}") is None for one in instances):
        return {"score": None}
    figures: Figures = {}
    for name in {name for one in instances for name in one if one.get(name + _COUNT)}:
        parts = [(one.get(name) or 0, one.get(name + _COUNT) or 0) for one in instances]
        figures[name] = fsum(mean * count for mean, count in parts) / sum(count for _, count in parts)
    return figures


def _of_run(groups: Sequence[Figures]) -> Figures:
    if {"score": None} in groups:
        return {"field_score": None}
    return {
        "field_score" if name == "score" else name: 100 * fmean(one[name] or 0 for one in groups if name in one)
        for name in sorted({name for one in groups for name in one}, reverse=True)
    }


RULE = Rule(lambda *_: {}, _of_run, tree_for=tree_for, of_submission=_of_submission, of_group=_of_group)
