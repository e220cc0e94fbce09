import pytest

from gta_grader.integrations.core import Work
from tests.conftest import write_files


def evaluate(rubrics, outputs, **options):
    """`outputs` maps each case's name to what the task returns."""
    from pydantic_evals import Case, Dataset

    from gta_grader.integrations.pydantic_evals import Checkpoints

    cases = [Case(name=name, inputs=name) for name in outputs]
    dataset = Dataset(name="d", cases=cases, evaluators=[Checkpoints(rubrics, **options)])
    return dataset.evaluate_sync(outputs.get, progress=False).cases


def test_an_output_may_be_text_data_a_path_or_work(rubrics, judge, tmp_path):
    write_files(tmp_path / "work", {"notes/report.md": "Total 4150"})
    folder = tmp_path / "work"
    outputs = {"text": str(folder), "data": {"state": "done"}, "path": folder, "work": Work(final="done", files=folder)}
    cases = evaluate(rubrics, outputs | {"nothing": None, "paths": [folder]}, task="file", judge=judge)
    assert [case.scores["rubric"].value for case in cases] == [0, 0.25, 0.75, 1, 0, 0.75]
    assert [case.assertions["rubric_passed"].value for case in cases] == [False, False, True, True, False, True]
    assert "FAIL total" in cases[1].scores["rubric"].reason


def test_what_cannot_be_graded_is_a_failure_of_the_evaluator(rubrics):
    judged, calls = evaluate(rubrics, {"judged": "apple", "calls": "Peru"}, judge="none")
    assert (judged.scores, judged.assertions, calls.scores) == ({}, {}, {})
    assert "not graded: no judge was asked" in judged.evaluator_failures[0].error_message
    assert "no trace" in calls.evaluator_failures[0].error_message


def test_a_data_set_keeps_the_evaluator_in_yaml(rubrics, judge, tmp_path):
    from pydantic_evals import Case, Dataset

    from gta_grader.integrations.pydantic_evals import Checkpoints

    dataset = Dataset[str, str, None](
        name="d", cases=[Case(name="judged", inputs="apple")], evaluators=[Checkpoints(rubrics, judge=judge)]
    )
    dataset.to_file(tmp_path / "d.yaml", custom_evaluator_types=[Checkpoints])
    loaded = Dataset[str, str, None].from_file(tmp_path / "d.yaml", custom_evaluator_types=[Checkpoints])
    assert loaded.evaluate_sync(lambda text: text, progress=False, repeat=2).averages().scores == {"rubric": 1}


@pytest.mark.parametrize(("city", "value"), [("Lima", 1), ("Quito", 0)])
def test_an_instrumented_agents_spans_are_the_trace(rubrics, city, value):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from pydantic_ai import Agent
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_evals import Case, Dataset

    from gta_grader.integrations.pydantic_evals import Checkpoints

    def look_up(city: str) -> str:
        return "Peru"

    async def answer(goal):
        return (await agent.run(goal)).output

    if not isinstance(trace.get_tracer_provider(), TracerProvider):
        trace.set_tracer_provider(TracerProvider())
    parts = iter([ToolCallPart("look_up", {"city": city}), TextPart("Peru.")])
    model = FunctionModel(lambda *_: ModelResponse([next(parts)]))
    agent = Agent(model, tools=[look_up], capabilities=[Instrumentation()])
    dataset = Dataset(
        name="d", cases=[Case(name="calls", inputs="Where?")], evaluators=[Checkpoints(rubrics, judge="none")]
    )
    (case,) = dataset.evaluate_sync(answer, progress=False).cases
    assert case.scores["rubric"].value == value
