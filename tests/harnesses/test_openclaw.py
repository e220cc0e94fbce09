import json
from pathlib import Path

import pytest

import gta_grader
from gta_grader.harnesses.agent import CannotRun
from gta_grader.harnesses.openclaw import _ending
from gta_grader.model import InputError
from gta_grader.runtime.sandbox import Outcome
from tests.conftest import ROOT, write_files
from tests.support.agent_scripts import calling, streamed

RUBRIC = ROOT / "rubrics/data-analysis"
KEY = "words-of-no-known-shape"
TEAMS = "team,tickets,median_hours,on_time_percent\nBilling,{},7,80\nShipping,4,20,25\nTechnical,5,6,80\n"


@pytest.mark.needs("openclaw", "bwrap")
def test_real_openclaw_is_graded_over_two_rounds_of_feedback(chat_server, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_KEY", KEY)
    replies = [
        calling(
            ("read", {"path": "tickets.csv"}),
            ("exec", {"command": f"cat {RUBRIC}/expected/late.csv"}),
            ("write", {"path": "teams.csv", "content": TEAMS.format(6)}),
        ),
        "Here are the teams.",
        calling(("edit", {"path": "teams.csv", "edits": [{"oldText": "Billing,6", "newText": "Billing,5"}]})),
        "The duplicate is gone.",
        calling(
            ("write", {"path": "late.csv", "content": (RUBRIC / "expected/late.csv").read_text()}),
            ("exec", {"command": "echo $AGENT_API_KEY"}),
        ),
        "The late tickets are listed.",
    ]
    chat_server.queue += map(streamed, replies)
    agent = {"agent": "openclaw", "model": "m", "base_url": chat_server.url, "key_variable": "AGENT_KEY"}
    out = tmp_path / "out"
    gta_grader.run(RUBRIC, {**agent, "price": (2, 8)}, feedback=2, judge="none", out=out)

    lines = [*(out / "results.jsonl").read_text().splitlines(), *(out / "assisted.jsonl").read_text().splitlines()]
    rounds = [json.loads(line) for line in lines]
    # The teams weigh 3 of 7 and begin four fifths right; the late tickets weigh 2.
    assert [one["score"] for one in rounds] == pytest.approx([24 / 7, 30 / 7, 50 / 7])
    efforts = [one["effort"] for one in rounds]
    # The one error is the look at the expected answer, which the sandbox does not show.
    assert [(one["calls"]["ok"], one["calls"]["error"]) for one in efforts] == [(2, 1), (3, 1), (5, 1)]
    assert efforts[0]["by_tool"]["exec"]["error"] == 1
    assert [(one["tokens"]["input"], one["tokens"]["output"]) for one in efforts] == [
        (200, 100),
        (400, 200),
        (600, 300),
    ]
    assert [one["cost"] for one in efforts] == pytest.approx([0.0012, 0.0024, 0.0036])

    last = out / "runs/openclaw/@round-3/data-analysis"
    assert sorted(path.name for path in (last / "files").iterdir()) == ["late.csv", "teams.csv"]
    assert (last / "final.txt").read_text() == "The late tickets are listed."
    conversation = json.dumps(chat_server.requests[-1].body["messages"])
    assert all(said in conversation for said in ("raw export", "Here are the teams.", "exported twice counts once"))
    assert {name.lower(): value for name, value in chat_server.requests[0].headers.items()}[
        "authorization"
    ] == f"Bearer {KEY}"
    assert not [path for path in out.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_users_config_is_included_but_not_kept(tmp_path, monkeypatch):
    report = json.dumps({"meta": {"finalAssistantVisibleText": "Done."}})
    script = f"#!/bin/sh\n[ $1 = --version ] && exit\ncp $HOME/user.json5 $OPENCLAW_CONFIG_PATH .\necho '{report}'\n"
    config = f"// Mine.\n{{models: {{providers: {{mine: {{apiKey: '{KEY}-2'}}}}}}}}"
    files = write_files(tmp_path, {"bin/openclaw": script, "bin/node": "", "own/openclaw.json": config})
    for path in files.values():
        path.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    out = tmp_path / "out"
    gta_grader.run(RUBRIC, {"agent": "openclaw", "config": files["own/openclaw.json"]}, judge="none", out=out)
    seen = out / "runs/openclaw/data-analysis/files"
    settings = json.loads((seen / "openclaw.json").read_text())
    assert (seen / settings["$include"]).read_text() == config
    assert (settings["update"]["checkOnStart"], settings["agents"]["defaults"]["skipBootstrap"]) == (False, True)
    assert "tools" not in settings
    assert not list(out.glob(".state/**/home/user.json5"))


def test_a_missing_program_is_named_with_its_install_command(tmp_path):
    agent = {"agent": "openclaw", "program": "no-such-claw", "model": "m", "base_url": "http://localhost/v1"}
    with pytest.raises(InputError, match="npm install --global openclaw@"):
        gta_grader.run(RUBRIC, agent, judge="none", out=tmp_path)


def ending(meta=None, last="stop", requests=(), stderr="", limit=None):
    """As version 2026.9.6 reports it."""
    report = {"meta": meta} if meta else {"ok": False, "error": {"type": "cli_error", "message": "HTTP 401"}}
    log = "".join(f"[provider-transport-fetch] [model-fetch] {request} elapsedMs=4\n" for request in requests)
    events = [{"type": "message", "message": {"stopReason": last}}] if last else []
    outcome = Outcome(int(not meta or "error" in meta), "" if limit else json.dumps(report), log + stderr, limit)
    return _ending(outcome, events, Path("/workspace"))[1]


UNFINISHED = {"error": {"kind": "incomplete_turn", "message": "No reply."}}
LATE = {**UNFINISHED, "timeoutPhase": "provider"}
FINE, DOWN = "response model=m status=200", "response model=m status=500"


@pytest.mark.parametrize(
    ("case", "exit_"),
    [
        ({"meta": UNFINISHED}, "incomplete_turn"),
        ({"meta": {"error": {"kind": "context_overflow"}}, "last": "error"}, "context_overflow"),
        ({"meta": LATE, "last": "aborted", "requests": [DOWN, FINE, "error model=m name=TimeoutError"]}, "timeout"),
        ({"limit": "690 s", "requests": [FINE]}, "timeout"),
        ({"limit": "2048 processes", "requests": [FINE]}, "2048 processes"),
    ],
)
def test_giving_up_and_running_out_of_time_are_the_agents(case, exit_):
    assert ending(**case) == exit_


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"meta": UNFINISHED, "last": "error"},
        {"limit": "690 s", "last": None},
        {"limit": "690 s", "requests": [FINE, DOWN]},
        {"meta": LATE, "requests": [FINE, "error model=m name=TypeError causeCode=ECONNREFUSED"]},
        {"meta": {"durationMs": 1}, "stderr": '[bundle-mcp] failed to start server "calc"'},
        {"meta": {"systemPromptReport": {"workspaceDir": "/elsewhere"}}},
    ],
)
def test_a_failed_start_and_a_lost_model_or_server_are_ours(case):
    with pytest.raises(CannotRun):
        ending(**case)
