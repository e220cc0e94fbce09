import math
import subprocess
import sys

import pytest

from tests.support.chat_server import error


@pytest.fixture
def evaluate(rubrics, judge, tmp_path):
    """Runs Inspect on one task, with a model that gives these outputs, and returns the log."""
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver import generate

    from gta_grader.integrations.inspect_ai import checkpoints, samples

    def run(name, *outputs, steps=(), sandbox=None, **options):
        outputs = [ModelOutput.from_content("mockllm", one) if isinstance(one, str) else one for one in outputs]
        for output in outputs:  # Inspect would download a tokenizer to count them.
            output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        scorer = checkpoints(rubrics, judge=judge, **options)
        task = inspect_ai.Task(samples(rubrics), solver=[*steps, generate()], scorer=scorer, sandbox=sandbox)
        model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
        (log,) = inspect_ai.eval(task, model, sample_id=name, log_dir=str(tmp_path / "logs"), display="none")
        assert log.status == "success", log.error
        return inspect_ai.log.read_eval_log(log.location)

    return run


def shell(line):
    from inspect_ai.solver import solver
    from inspect_ai.util import sandbox

    async def solve(state, generate):
        assert (await sandbox().exec(["sh", "-c", line])).success
        return state

    return solver(name="shell")(lambda: solve)()


def score_of(log):
    return log.samples[0].scores["checkpoints"]


def test_files_come_from_the_sandbox_and_a_rescore_without_them_is_no_zero(evaluate, rubrics):
    import inspect_ai

    from gta_grader.integrations.inspect_ai import checkpoints

    links = f"ln -s ../draft.md notes/report.md && ln -s {rubrics} answers.json"
    work = shell(f"mkdir notes .git && echo x > .git/x && echo Total $(tail -1 data/orders.csv) > draft.md && {links}")
    log = evaluate("file", "Not yet.", steps=[work], sandbox="local")
    assert (score_of(log).value, log.results.scores[0].metrics["mean"].value) == (0.75, 0.75)
    assert "FAIL said" in score_of(log).explanation
    assert [one["name"] for one in score_of(log).metadata["files"]] == ["draft.md", "notes/report.md"]
    again = inspect_ai.score(log, checkpoints(rubrics, judge="none"), action="overwrite", display="none")
    assert (math.isnan(score_of(again).value), score_of(again).reason) == (True, "scoring_failed")


def test_a_folder_that_the_agent_never_made_is_its_zero(evaluate):
    assert score_of(evaluate("file", "Sorry.", sandbox="local", files="out")).value == 0


@pytest.mark.parametrize(("city", "value"), [("Lima", 1), ("Quito", 0)])
def test_the_transcript_is_the_trace(evaluate, city, value):
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import use_tools
    from inspect_ai.tool import ToolDef

    async def look_up(city: str) -> str:
        return "Peru"

    tool = ToolDef(look_up, description="Finds a city.", parameters={"city": "Its name."})
    call = ModelOutput.for_tool_call("mockllm", "look_up", {"city": city})
    assert score_of(evaluate("calls", call, "Peru.", steps=[use_tools(tool)])).value == value


def test_a_failed_judge_leaves_the_sample_unscored_and_the_log_can_be_scored_again(
    evaluate, chat_server, rubrics, judge
):
    import inspect_ai

    from gta_grader.integrations.inspect_ai import checkpoints

    script, chat_server.script = chat_server.script, lambda _: error(400, "refused")
    log = evaluate("judged", "An apple.")
    assert (score_of(log).reason, log.results.scores[0].unscored_samples) == ("grader_failed", 1)
    chat_server.script = script
    assert (
        score_of(inspect_ai.score(log, checkpoints(rubrics, judge=judge), action="overwrite", display="none")).value
        == 1
    )


def test_inspects_command_finds_the_scorer_by_its_entry_point(evaluate, rubrics, judge, tmp_path):
    from inspect_ai.log import read_eval_log

    location = evaluate("judged", "An apple.").location
    command = [sys.executable, "-m", "inspect_ai", "score", location, "--scorer", "gta_grader/checkpoints"]
    command += ["-S", f"rubrics={rubrics}", "-S", f"judge={judge}", "--action", "append", "--overwrite"]
    subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert [score.value for score in read_eval_log(location).samples[0].scores.values()] == [1, 1]
