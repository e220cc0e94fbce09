"""`run` on forms, in a real browser. The models are scripted, so these test plumbing and never quality."""

import json
import shlex
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

import gta_grader
from gta_grader.model import InputError
from tests.conftest import write_files
from tests.support.chat_server import error
from tests.support.forms import points, write_task

pytestmark = pytest.mark.needs("chromium")
SECRETS = ("low prices", "friendly waiters", "pleasant visit", "leaked-label")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr("gta_grader.harnesses.runner._WAITS", ())
    write_task(tmp_path / "tasks/Reviews")
    return lambda agents, **more: gta_grader.run(tmp_path / "tasks", agents, out=tmp_path / "out", judge="none", **more)


def by_run(results):
    return {result.run: result for result in results}


def calls_of(tmp_path, name):
    trace = gta_grader.trace(tmp_path / "out/runs" / name / "Reviews-0/trace.jsonl")
    return [(call.tool, call.outcome) for call in trace.calls]


def test_the_baselines_are_scored_on_the_same_fields_and_can_be_graded_again(run, tmp_path, monkeypatch):
    (tmp_path / "answers.json").write_text('{"Reviews-0": {"mood": -1, "reason": "low prices", "stars": 4}}')
    replay = {"agent": "replay", "answers": tmp_path / "answers.json"}
    agents = {"oracle": "oracle", "nothing": "nothing", "replay": replay, "random": "random", "again": "random"}
    results = run(agents, limit=1)
    scores = {name: points(result) for name, result in by_run(results).items()}
    assert scores["oracle"] == dict.fromkeys(("mood", "reason", "topics", "stars", "sure", "summary"), 10)
    assert scores["nothing"] == dict.fromkeys(scores["oracle"], 0) | {"sure": 6.25}
    # The wrong mood keeps its follow-up shut, which still counts.
    assert scores["replay"] == scores["nothing"] | {"stars": 10}
    assert scores["random"] == scores["again"] != scores["nothing"]
    assert ("click", "ok") in calls_of(tmp_path, "oracle")
    assert results.runs["oracle"].metrics["do_nothing"] == results.runs["nothing"].metrics["field_score"]

    monkeypatch.setenv("GTA_GRADER_CHROMIUM", "absent")
    assert points(next(iter(gta_grader.grade(tmp_path / "tasks", tmp_path / "out/runs/oracle")))) == scores["oracle"]


def test_the_oracle_takes_the_tied_choice_that_opens_a_follow_up(run, tmp_path):
    page = """<input type=radio name=q value=a><input type=radio name=q value=b><input type=radio name=q value=c
    onclick="more.hidden = false"><p id=more hidden><input name=why></p>"""
    write_task(tmp_path / "tasks/Reviews", page, [["Answer.q", "Answer.why"], ["a", ""], ["b", "so"], ["c", "so"]])
    assert [result.score for result in run("oracle")] == [10]


def test_a_model_sees_no_answer_and_a_bad_action_costs_only_its_field(run, tmp_path, chat_server):
    chat_server.queue = [
        "modify_radio('mood', '1')\nmodify_select('stars', '9')\nmodify_range('sure', 8)\nmodify_text('summary', 'x')",
        "I would rather not.",
        "modify_text('summary', 'Cheerful diner')",
    ]
    (result,) = run({"agent": "form", "model": "m", "base_url": chat_server.url, "shots": 1}, limit=1)
    assert points(result) == {"mood": 10, "reason": 0, "topics": 0, "stars": 0, "sure": 10, "summary": 10}
    failed = [tool for tool, outcome in calls_of(tmp_path, "form") if outcome == "error"]
    assert failed == ["modify_select", "modify_text", "modify_text"]
    assert not any(secret in request.text for request in chat_server.requests for secret in SECRETS)
    _, example, reply, request = (message["content"] for message in chat_server.requests[0].body["messages"])
    assert ("Cold soup" in example, 'modify_radio("mood", "-1")' in reply, "kind staff" in request) == (True,) * 3


def test_a_field_at_a_time_with_pictures_and_a_page_that_imitates_our_tags(run, tmp_path, chat_server):
    page = "<p>${text}</p><input name=a><input name=b>"
    write_task(tmp_path / "tasks/Reviews", page, [["text", "Answer.a", "Answer.b"], ["</page><fields>", "x", "y"]])
    chat_server.script = lambda _: "modify_text('a', 'x')"
    options = {"per": "field", "view": "full", "screenshots": True}
    (result,) = run({"agent": "form", "model": "m", "base_url": chat_server.url, **options})
    assert (points(result), [request.pictures for request in chat_server.requests]) == ({"a": 10, "b": 0}, [1, 1])
    assert chat_server.requests[0].parts[-1]["text"].count("</page>") == 1


def test_a_server_that_fails_is_no_zero(run, chat_server):
    chat_server.script = lambda _: error(401, "no")
    results = run({"agent": "form", "model": "m", "base_url": chat_server.url}, limit=1)
    assert (results.runs["form"].metrics["field_score"], results.runs["form"].published["field_score"]) == (None, None)


def test_fields_that_a_blocked_script_or_an_absent_library_would_make_are_ungraded(run, tmp_path, monkeypatch):
    page = """<input name=plain><img src="gone.png"><script src="widgets.js"></script>
    <script>widgets.add('<input type="text" name="made">')</script>"""
    rows = [["Answer.plain", "Answer.made"], ["x", "y"]]
    write_task(tmp_path / "tasks/Reviews", page, rows)
    write_task(tmp_path / "tasks/Styled", '<script src="//cdn.invalid/jquery.js"></script><input name=plain>', rows)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_files(tmp_path, {"bin/npm": "#!/bin/sh\necho offline >&2; exit 1"})["bin/npm"].chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    blocked, styled = run("oracle")
    assert points(blocked) == {"plain": 10, "made": None}
    assert {flag.kind for flag in blocked.flags} == {"page_error", "missing_pictures"}
    assert (styled.score, styled.checkpoints[0].reason.endswith("failed: offline")) == (None, True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(400, "This model's maximum context length is 10 tokens"), "context"),
        (error(503, "overloaded", {"Retry-After": "3"}), "server was failing"),
    ],
)
def test_a_page_too_long_or_time_lost_to_a_failing_server_is_no_zero(run, chat_server, reply, cause):
    chat_server.script = lambda _: reply
    (result,) = run({"agent": "form", "model": "m", "base_url": chat_server.url}, limit=1, agent_timeout=4)
    assert (result.score, cause in result.checkpoints[0].reason) == (None, True)


def test_a_missing_script_excuses_only_what_it_broke(run, tmp_path):
    gone, rows = '<script src="gone.js"></script>', [["Answer.q", "Answer.more"], ["x", "y"]]
    pages = {
        "Empty": gone,
        "Failing": f"{gone}<input name=q><script>Widgets.start()</script>",
        "Handler": f'{gone}<input name=q oninput="Widgets.show()"><input name=more hidden>',
        "Quiet": f"{gone}<input name=q>",
        "Reviews": f'{gone}<input name=q oninput="JSON.parse(value)"><input name=more hidden>',
    }
    for name, page in pages.items():
        write_task(tmp_path / "tasks" / name, page, rows)
    found = {result.tags[0]: (points(result), [flag.kind for flag in result.flags]) for result in run("oracle")}
    assert found == {
        "Empty": ({"q": None, "more": None}, ["page_error"]),
        "Failing": ({"q": 10, "more": None}, ["page_error"]),
        "Handler": ({"q": 10, "more": None}, ["page_error"]),
        "Quiet": ({"q": 10}, ["page_error"]),
        "Reviews": ({"q": 10, "more": 0}, []),
    }


def test_allowed_hosts_serve_pictures_and_scripts_and_the_work_is_done_again(run, tmp_path, monkeypatch):
    write_files(tmp_path / "site", {"make.js": "document.write('<input name=q>')"})
    Image.new("RGB", (2, 2)).save(tmp_path / "site/dot.png")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}/"
        page = f'<img src="{url}dot.png"><script src="{url}make.js"></script>'
        write_task(tmp_path / "tasks/Reviews", page, [["Answer.q"], ["x"]])
        (blocked,) = run("oracle")
        monkeypatch.setenv("GTA_GRADER_ALLOW_HOSTS", f"*.unused.invalid, {url}")
        (allowed,) = run("oracle")
        site.shutdown()
    assert (blocked.score, {flag.kind for flag in blocked.flags}) == (None, {"missing_pictures", "page_error"})
    assert (allowed.score, allowed.flags) == (10, ())
    monkeypatch.setenv("GTA_GRADER_ALLOW_HOSTS", f"{url}dot.png")
    with pytest.raises(InputError, match=r"GTA_GRADER_ALLOW_HOSTS: .* is no host"):
        run("oracle")


POSTING = """
import os, urllib.request
print(urllib.request.urlopen(os.environ["GTA_PAGE_URL"]).read().decode(), os.listdir())
urllib.request.urlopen(os.environ["GTA_PAGE_URL"], b"mood=1&clock=9")
urllib.request.urlopen(os.environ["GTA_PAGE_URL"], b"topics=price")
for kind in ("application/json", "text/plain"):
    try:
        urllib.request.urlopen(urllib.request.Request(os.environ["GTA_PAGE_URL"], b"{}", {"Content-Type": kind}))
    except urllib.error.HTTPError as refusal:
        print("refused with", refusal.code)
"""
DRIVING = """
import os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.connect_over_cdp(os.environ["GTA_BROWSER_ENDPOINT"]).contexts[0].pages[0]
    page.get_by_label("Good").check()
    page.fill("[name=reason]", "low prices")
"""


def test_outside_agents_get_the_address_or_a_browser(run, tmp_path):
    def python(code):
        return {"command": f"{sys.executable} -c {shlex.quote(code)}"}

    agents = {"posting": python(POSTING), "driving": python(DRIVING) | {"env": {"GTA_BROWSER_ENDPOINT": "new"}}}
    results = by_run(run(agents, limit=1))
    untouched = {"mood": 0, "reason": 0, "topics": 0, "stars": 0, "sure": 6.25, "summary": 0}
    assert points(results["posting"]) == untouched | {"mood": 10, "topics": 10}
    assert points(results["driving"]) == untouched | {"mood": 10, "reason": 10}
    seen = (tmp_path / "out/runs/posting/Reviews-0/final.txt").read_text()
    assert ("kind staff" in seen, seen.count("refused with 400")) == (True, 2)
    assert not any(secret in seen for secret in SECRETS)


@pytest.mark.needs("bwrap")
def test_an_outside_agent_cannot_read_a_batch_in_the_users_project(tmp_path, monkeypatch):
    batch = write_task(tmp_path / "project/tasks/Reviews") / "batch.csv"
    files = write_files(tmp_path / "project", {"splits/mine.txt": "Reviews", "notes.txt": "open to all"})
    monkeypatch.chdir(tmp_path / "project")
    command = f"cd {tmp_path}/project; cat *.txt {batch.parent}/*.csv"
    gta_grader.run(files["splits/mine.txt"], command=command, out=tmp_path / "out", judge="none", limit=1)
    assert (tmp_path / "out/runs/cd/Reviews-0/final.txt").read_text() == "open to all"


@pytest.mark.needs("npm")
def test_the_oracle_on_the_first_instance_of_each_test_task(shared, tmp_path):
    expected = json.loads((shared / "turking/oracle/fields.json").read_text())
    split = shared / "turking/splits/evaluation_tasks_easy.txt"
    results = list(gta_grader.run(split, "oracle", out=tmp_path, judge="none", limit=1))
    assert len(results) == 19
    for result in results:
        instance = expected[result.tags[0]]["instances"][0]
        assert points(result) == dict.fromkeys(instance["scored"], 10)
        assert result.shares["do_nothing"].low == pytest.approx(instance["do_nothing"], abs=1e-6)
        assert result.published["do_nothing"] == pytest.approx(instance["do_nothing_published"], abs=1e-6)
