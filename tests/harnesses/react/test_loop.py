import json
import time

import pytest

from gta_grader.harnesses.agent import CannotRun
from gta_grader.model import CannotGrade
from tests.support.agent_scripts import attempt_in, calling
from tests.support.chat_server import completion, error

LIST = ("list_files", {})


def test_the_trace_has_outcomes_usage_and_cost(react):
    played = react(
        calling(("write_file", {"path": "a/b.md", "content": "é"}), ("read_file", {"path": "c"})), price=(2, 8)
    )
    assert (played.turn.final, played.turn.exit) == ("Done.", 0)
    assert (played.attempt.workspace / "a/b.md").read_text() == "é"
    assert played.outcomes == ["ok", "error"]
    assert (played.trace.steps, played.trace.usage.input, played.trace.usage.output) == (2, 200, 100)
    assert played.trace.cost == pytest.approx(0.0012) == played.turn.cost


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("delete", {}), "no such tool: delete"),
        (("read_file", '{"path": '), "not a valid JSON object"),
        (("read_file", "[1]"), "not a valid JSON object"),
        (("read_file", {}), "missing arguments: path"),
        (("read_file", {"path": "a", "page": 1}), "unknown arguments: page"),
        (("read_file", {"path": "a", "offset": -1}), "offset: Input should be greater"),
        (("write_file", {"path": ".", "content": ""}), "Is a directory"),
        (("write_file", {"path": "a\0", "content": ""}), "not a usable path"),
    ],
)
def test_a_bad_call_is_fed_back_and_recorded(react, call, told):
    played = react(calling(call))
    assert told in played.results[0]
    assert (played.outcomes, played.turn.exit) == (["error"], 0)
    # Some servers parse the arguments of earlier calls, and refuse a request if they cannot.
    assert isinstance(json.loads(played.sent[2]["tool_calls"][0]["function"]["arguments"]), dict)


def test_half_a_surrogate_pair_does_not_end_the_turn(react):
    played = react(calling(("write_file", '{"path": "a", "content": "x\\ud83d"}')))
    assert (played.attempt.workspace / "a").read_text() == "x?"


def test_react_text_is_parsed_and_an_invented_result_ignored(react, chat_server):
    played = react(
        'Thought: Look.\nAction: read_file\nAction Input: {"path": "a.txt"}\nResponse: 7\nFinal Answer: 7',
        "It is 12, I think.",
        "<think>Action: none</think>Thought: Sure.\nFinal Answer: 12",
        files={"a.txt": "12"},
        calls="text",
    )
    assert (played.turn.final, played.outcomes) == ("12", ["ok", "error"])
    assert [one["content"] for one in played.sent[2:5]] == [
        'Thought: Look.\nAction: read_file\nAction Input: {"path": "a.txt"}',
        "Response: 12",
        "It is 12, I think.",
    ]
    assert "- read_file: " in played.sent[0]["content"]
    assert "tools" not in chat_server.requests[0].body


def test_feedback_goes_on_with_the_same_conversation(react):
    attempt = react(calling(LIST)).attempt
    attempt.round = 2
    played = react(calling(LIST), attempt=attempt, message="Add a chart.")
    roles = ["system", "user", "assistant", "tool", "assistant", "user", "assistant", "tool"]
    assert [one["role"] for one in played.sent] == roles
    assert (played.sent[5]["content"], played.outcomes) == ("Add a chart.", ["ok", "ok"])


def test_the_step_limit_is_the_agents_failure(react, chat_server):
    played = react(script=lambda _: calling(LIST), steps=3)
    assert (played.turn.exit, played.turn.final, len(chat_server.requests)) == ("step limit", "", 3)


def test_unusable_replies_are_paid_for_and_end_the_turn_only_in_a_row(react):
    cut = completion("Half", "length")
    played = react(cut, cut, calling(LIST), cut, cut, cut)
    assert "cut off" in played.turn.exit
    assert (played.outcomes, played.trace.usage.input) == (["ok"], 600)


def test_a_conversation_that_outgrows_the_context_is_abridged(react):
    reads = iter(range(30))

    def script(request):
        if len(json.dumps(request.body["messages"])) > 9_000:
            return error(400, "context length exceeded")
        return calling(("read_file", {"path": "a.txt"})) if next(reads, None) is not None else "Done."

    played = react(files={"a.txt": "word " * 400}, script=script)
    assert (played.turn.exit, played.outcomes) == (0, ["ok"] * 30)
    assert played.sent[1]["content"] == "Do the work."
    assert len(played.results[0]) < 300 < 1_900 < len(played.results[-1])
    assert len(played.results) == sum("tool_calls" in one for one in played.sent) < 30


def test_a_full_context_is_the_agents_failure_unless_the_goal_filled_it(react):
    too_long = {"script": lambda _: error(400, "context length exceeded")}
    assert react(calling(LIST), **too_long).turn.exit == "context full"
    with pytest.raises(CannotRun, match="do not fit"):
        react(**too_long)


@pytest.mark.parametrize("status", [401, 500])
def test_a_lost_model_is_ours(react, status):
    with pytest.raises(CannotGrade, match=f"HTTP {status}"):
        react(calling(LIST), script=lambda _: error(status, "No."))


def test_a_server_that_refuses_tools_is_ours(react):
    with pytest.raises(CannotRun, match="calls=text"):
        react(error(400, "m does not support tools"))


def test_time_that_runs_out_is_the_agents_unless_the_server_was_failing(react, tmp_path):
    attempt, slow = attempt_in(tmp_path, seconds=2.5), {"script": lambda _: time.sleep(5)}
    played = react(calling(("run_command", {"command": "sleep 60"})), attempt=attempt)
    assert (played.turn.exit, played.outcomes) == ("timeout", ["unknown"])
    attempt.round, attempt.seconds = 2, 0.5
    played = react(attempt=attempt, **slow)
    assert (played.turn.exit, played.results) == ("timeout", ["The time ran out before this call ended."])
    with pytest.raises(CannotRun, match="server was failing"):
        react(error(503, "Down."), attempt=attempt, **slow)
