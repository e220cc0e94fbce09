from types import SimpleNamespace

import pytest

from gta_grader.harnesses.react.agent import React, ReactOptions
from gta_grader.traces.reading import read_trace
from tests.support.agent_scripts import attempt_in, take_turn


@pytest.fixture
def react(chat_server, tmp_path):
    """Plays the replies and then answers. `results` are what the model was told of its calls, in its last request."""

    def play(*replies, files=(), attempt=None, message=None, **options):
        chat_server.queue += replies
        chat_server.script = options.pop("script", lambda _: "Done.")
        attempt = attempt or attempt_in(tmp_path, files)
        turn = take_turn(React(ReactOptions(model="m", base_url=chat_server.url, **options)), attempt, message)
        sent = chat_server.requests[-1].body["messages"]
        trace = read_trace(turn.records["trace.json"])
        return SimpleNamespace(
            turn=turn,
            trace=trace,
            outcomes=[call.outcome for call in trace.calls],
            sent=sent,
            results=[one["content"] for one in sent if one["role"] == "tool"],
            attempt=attempt,
        )

    return play
