"""A damaged trace or predictions file is refused by its name, or else read into something that can be saved."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader import InputError
from gta_grader.suites import load_rubrics, open_runs
from gta_grader.traces import render
from gta_grader.traces.reading import read_trace
from tests.suites import atomic_samples as atomic
from tests.support.mutation import mutated, mutated_text
from tests.traces import recordings

REACT = 'Thought: Look.\nAction: OCR\nAction Input: {"image": "image/beer.jpg"}\nResponse: Beer 6\nFinal Answer: 12\n'
LABELS = ("Action:", "Action Input:", "Tool:", "Tool Input:", "Observation:", "Final Answer:", "```json", "NaN")
STEPS = [atomic.ocr("beer"), {"role": "tool", "content": "6"}, atomic.answer("12")]
PREDICTIONS = {
    "end-to-end": ("atomic", {"0": atomic.record(atomic.BEER), "1": atomic.record(atomic.BOX)}),
    "step-by-step": ("atomic", {"0": atomic.record(atomic.BEER, step_by_step=True)}),
    "react": ("atomic", {"0": {"origin_prompt": "What do the beers cost?", "prediction": [REACT]}}),
    "opencompass": ("native", {"0": {"origin_prompt": ["Go."], "prediction": [STEPS], "attached_files": ["a/b.md"]}}),
    "pack": (
        "native",
        {"tasks": [{"task_id": "t", "assistant_outputs": STEPS, "attached_files": ["b.md"], "meta": {}}]},
    ),
}


@pytest.fixture(scope="module")
def tasks(saved):
    rubrics = {
        "atomic": {"0": atomic.BEER, "1": atomic.BOX},
        "native": {"id": "t", "goal": "Go.", "checkpoints": [{"id": "a", "fact": "It is 12."}]},
    }
    return {name: load_rubrics([saved("rubric.json", json.dumps(data))]).tasks for name, data in rubrics.items()}


def is_read_or_refused(path):
    try:
        trace = read_trace(path)
    except InputError as error:
        return str(error).startswith(f"{path}:")
    json.dumps([trace.seconds, trace.cost, [(call.arguments, call.seconds) for call in trace.calls]], allow_nan=False)
    return bool(render(trace, 10_000).encode())


@pytest.mark.parametrize("form", recordings.FORMATS)
@given(random=st.randoms(use_true_random=True))
def test_any_value_of_a_trace(saved, form, random):
    records = mutated(list(form(recordings.RUN)), random)
    assert is_read_or_refused(saved("trace.log", recordings.jsonl(records if isinstance(records, list) else [records])))


@given(random=st.randoms(use_true_random=True))
def test_any_slip_in_a_react_transcript(saved, random):
    assert is_read_or_refused(saved("trace.log", mutated_text(REACT, random, LABELS)))


@pytest.mark.parametrize("name", PREDICTIONS)
@given(random=st.randoms(use_true_random=True))
def test_any_value_of_a_predictions_file(saved, tasks, name, random):
    rubric, records = PREDICTIONS[name]
    path = saved("run.json", json.dumps(mutated(records, random)))
    try:
        (run,) = open_runs([(None, path)], tasks[rubric], [])
    except InputError as error:
        problems = error.problems
    else:
        problems = ()
        assert any(map(run.fetch, tasks[rubric]))
    assert all(problem.startswith(f"{path}:") for problem in problems)
