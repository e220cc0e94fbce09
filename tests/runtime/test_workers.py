from contextlib import closing

import pytest

from gta_grader.model import CannotGrade
from gta_grader.runtime.workers import Workers


@pytest.mark.parametrize(
    ("function", "arguments", "seconds", "cause"),
    [
        ("os:_exit", [9], 60, "crashed"),
        ("time:sleep", [60], 0.5, "limit of 0.5 s"),
        ("math:sqrt", [-1], 60, "ValueError"),
    ],
)
def test_a_crash_or_hang_costs_one_call(function, arguments, seconds, cause):
    with closing(Workers(1)) as workers:
        with pytest.raises(CannotGrade, match=cause):
            workers.call(function, *arguments, seconds=seconds)
        assert workers.call("math:sqrt", 9, seconds=60) == 3


def test_a_worker_gets_no_key(monkeypatch):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "secret")
    with closing(Workers(1)) as workers:
        assert workers.call("os:getenv", "EVAL_OPENAI_API_KEY", seconds=60) is None
        assert workers.call("os:getenv", "PATH", seconds=60)
