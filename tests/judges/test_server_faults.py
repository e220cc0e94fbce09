"""Whatever the server does, a leaf gets the judge's own score or none."""

import json
import random
import socket
import time

import pytest

import gta_grader
from tests.conftest import write_files
from tests.support.chat_server import Raw, completion, error, find_quoted, verdict

LEAVES = [{"id": "a", "requirement": 'It says "alpha".'}, {"id": "b", "requirement": 'It says "omega".'}]
FILES = {"report.md": "alpha beta"}
PASSING = {
    "rate limit": error(429, "Slow down.", {"retry-after-ms": 5}, code="rate_limit_exceeded"),
    "quota of a minute": Raw(429, [{"error": {"message": "You exceeded your current quota", "quotaId": "PerMinute"}}]),
    "server error": error(500, "Try again."),
    "hang up": Raw(None),
    "web page": Raw(200, "<html>Gateway</html>"),
    "no choices": Raw(200, {"choices": []}),
    "error in a 200": Raw(200, {"error": {"code": 502, "message": "Upstream failed."}}),
    "prose": completion("The 2024 report has 10 pages."),
    "cut off": completion('{"verdicts": [{"id": "a", "score": 10}]}', finish="length"),
    "refusal": completion(None, refusal="No."),
    "only reasoning": completion("", reasoning='{"verdicts": [{"id": "a", "score": 10}]}'),
    "filtered": Raw(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
}


@pytest.fixture
def grade_many(tmp_path, chat_server):
    def grade(count, **options):
        tasks = [{"id": str(n), "goal": f"Goal {n}.", "checkpoints": LEAVES} for n in range(count)]
        write_files(
            tmp_path, {"rubric.json": json.dumps(tasks), **{f"run/{n}/final.txt": "alpha" for n in range(count)}}
        )
        options = {"judge": "scripted", "base_url": chat_server.url, "out": tmp_path / "out", **options}
        return gta_grader.grade(tmp_path / "rubric.json", tmp_path / "run", **options)

    return grade


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried(grade_task, chat_server, fault):
    chat_server.queue = [PASSING[fault]]
    assert grade_task(LEAVES, FILES, judge=chat_server).score == 5
    assert len(chat_server.requests) == 2


@pytest.mark.parametrize("fault", PASSING)
def test_a_lasting_fault_leaves_the_leaves_ungraded(grade_task, chat_server, fault):
    chat_server.script = lambda _: PASSING[fault]
    result = grade_task(LEAVES, FILES, judge=chat_server)
    assert (result.status, result.score, result.bounds) == ("incomplete", None, (0, 10))
    assert all(leaf.status == "ungraded" and leaf.reason for leaf in result.checkpoints)
    assert len(chat_server.requests) <= 12


def test_scores_under_random_faults_equal_a_clean_run(grade_many, chat_server):
    rng = random.Random(0)
    chat_server.script = lambda request: (
        rng.choice(list(PASSING.values())) if rng.random() < 0.3 else find_quoted(request)
    )
    assert [result.score for result in grade_many(40)] == [5] * 40


def test_only_the_leaf_without_a_verdict_is_asked_again_and_then_on_a_rerun(grade_task, chat_server):
    chat_server.script = lambda _: {"verdicts": [verdict("a", 8), verdict("b", 85)]}
    result = grade_task(LEAVES, FILES, judge=chat_server)
    assert (result.score, result.bounds) == (None, (4, 9))
    assert "85" in result.checkpoints[1].reason
    chat_server.script = find_quoted
    assert grade_task(LEAVES, FILES, judge=chat_server).score == 4
    assert all(list(request.leaves) == ["b"] for request in chat_server.requests[1:])


def test_retry_after_is_the_least_wait(grade_task, chat_server):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return error(429, "Slow down.", {"Retry-After": 1}) if len(arrivals) == 1 else find_quoted(request)

    chat_server.script = script
    grade_task(LEAVES, FILES, judge=chat_server)
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize(
    "fault",
    [
        error(401, "Incorrect API key."),
        error(404, "No such model."),
        error(402, "Pay first."),
        error(429, "Quota.", type="insufficient_quota"),
        error(429, "Quota.", code="credit_balance_exhausted"),
        error(429, "Tomorrow.", {"Retry-After": 86400}),
        Raw(429, [{"error": {"details": [{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]}}]),
    ],
)
def test_a_bad_key_or_spent_quota_stops_the_job_at_once(grade_many, chat_server, fault):
    chat_server.script = lambda _: fault
    results = grade_many(30, concurrency=2)
    assert len(chat_server.requests) <= 2
    assert results.runs["run"].bounds["root_score"] == (0, 10)
    assert str(fault.status) in next(iter(results.summary.ungraded))


def test_a_server_that_is_down_scores_nothing(grade_many):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        results = grade_many(60, base_url=f"http://127.0.0.1:{unserved.getsockname()[1]}/v1", concurrency=4)
    assert results.runs["run"].incomplete == 60
    assert results.summary.judges[0].requests <= 8 * 8


def test_one_task_that_always_fails_costs_only_itself(grade_many, chat_server):
    chat_server.script = lambda request: error(500, "Boom.") if "Goal 0." in request.text else find_quoted(request)
    assert [result.score for result in grade_many(3, concurrency=1)] == [None, 5, 5]


def test_a_server_that_hangs_is_given_up(grade_task, chat_server):
    chat_server.script = lambda _: time.sleep(1) or Raw(None)
    assert "no reply" in grade_task(LEAVES, FILES, judge=chat_server, timeout=0.05).checkpoints[0].reason


def test_the_reply_format_falls_back_and_is_remembered(grade_many, chat_server):
    refusal = error(400, "This response_format type is unavailable now")
    chat_server.script = lambda request: refusal if "response_format" in request.body else find_quoted(request)
    results = grade_many(20, concurrency=1)
    assert results.runs["run"].metrics["root_score"] == 5
    assert len(chat_server.requests) <= 20 + 2 * 5
    assert "response_format" in results.summary.warnings[0]


def test_a_batch_that_is_too_long_to_answer_is_split(grade_task, chat_server):
    chat_server.script = lambda request: PASSING["cut off"] if len(request.leaves) > 1 else find_quoted(request)
    assert grade_task(LEAVES, FILES, judge=chat_server).score == 5


def test_concurrency_is_used_and_never_passed(grade_many, chat_server):
    in_flight, peaks = [], []

    def script(request):
        in_flight.append(request)
        time.sleep(0.2)
        peaks.append(len(in_flight))
        in_flight.pop()
        return find_quoted(request)

    chat_server.script = script
    grade_many(9, concurrency=3)
    assert max(peaks) == 3


def test_a_dry_run_counts_what_a_real_run_then_sends(grade_many, chat_server, tmp_path):
    (estimate,) = grade_many(3, dry_run=True, price=(2, 10)).summary.judges
    assert (chat_server.requests, (tmp_path / "out").exists()) == ([], False)
    assert estimate.cost == pytest.approx((2 * estimate.input_tokens + 10 * estimate.output_tokens) / 1e6)
    grade_many(3)
    assert estimate.requests == len(chat_server.requests) == 3
    assert estimate.input_tokens == pytest.approx(sum(len(one.text) for one in chat_server.requests) / 4, rel=0.02)
    assert grade_many(4, dry_run=True).summary.judges[0].requests == 1


def test_a_budget_is_kept_and_a_rerun_goes_on(grade_many, chat_server):
    # Each reply costs $1, many times its estimate.
    chat_server.script = lambda request: completion(json.dumps(find_quoted(request)), prompt_tokens=1_000_000)
    first = grade_many(10, max_cost=4.5, price=(1, 0))
    assert (first.summary.judges[0].cost, first.runs["run"].incomplete) == (4, 6)
    assert "budget" in next(iter(first.summary.ungraded))
    assert grade_many(10).is_complete
    assert len(chat_server.requests) == 10


def test_a_budget_needs_a_price(grade_many):
    with pytest.raises(gta_grader.InputError, match="--price"):
        grade_many(1, max_cost=1)
    assert grade_many(1, max_cost=1, judge="gpt-5.2").summary.judges[0].cost > 0
