"""`run` on live sites, in a real browser: a real Trac, and a stand-in for WebArena's own. The agents are scripts."""

import asyncio
import json
import shlex
import sys

import pytest

import gta_grader
from gta_grader.harnesses.agent import Agent, Options, Turn
from gta_grader.model import InputError
from gta_grader.web.browsing.terms import Action
from tests.conftest import write_files
from tests.support.chat_server import verdict
from tests.support.trac import trac_site
from tests.support.webarena import PASSWORD, StandIn, config, page, write_configs

pytestmark = pytest.mark.needs("chromium")
COMMENTS = page("__TRAC__/ticket/1", "document.querySelectorAll('#changelog .comment').length", exact_match="1")
LOGGED_IN = {"storage_state": "./.auth/trac_state.json"}


class Script(Agent):
    """Plays `steps[task id](session)`, which gives the answer."""

    grace = 0

    def __init__(self, steps):
        super().__init__(Options())
        self.steps, self.messages = steps, []

    async def turn(self, attempt, message):
        self.messages.append(message)
        step = self.steps.get(attempt.task.id)
        return Turn(final=(await step(attempt.setting) if step else None) or "")


async def comment(session):
    await session.page.fill("#comment", "Relabelled.")
    await session.page.focus("input[name=submit]")
    await session.act(Action("press", text="Enter"), "send")


@pytest.fixture(scope="module")
def served_trac(tmp_path_factory):
    with trac_site(tmp_path_factory.mktemp("trac")) as site:
        yield site


@pytest.fixture
def sites_file(tmp_path, monkeypatch):
    def write(**sites):
        monkeypatch.setenv(
            "GTA_GRADER_SITES", str(write_files(tmp_path, {"sites.json": json.dumps(sites)})["sites.json"])
        )

    return write


@pytest.fixture
def trac(served_trac, sites_file):
    served_trac.reset()
    reset = f"echo >> resets.txt; cp {served_trac.seed} {served_trac.database}"
    sites_file(trac={"url": served_trac.url, "storage_state": str(served_trac.storage_state), "reset": reset})
    return served_trac


@pytest.fixture
def hub(monkeypatch):
    with StandIn() as site:
        monkeypatch.setenv("HUB", site.url)
        yield site


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr("gta_grader.harnesses.runner._WAITS", ())

    def start(agents, *configs, **options):
        rubrics = write_configs(tmp_path / "tasks", *configs)
        return gta_grader.run(rubrics, agents, out=tmp_path / "out", **{"judge": "none", **options})

    return start


def leaves(result):
    return [one.score for one in result.checkpoints if one.leaf]


@pytest.mark.needs("tracd")
def test_changes_are_captured_undone_and_graded_again_offline(trac, run, tmp_path, monkeypatch):
    async def only_type(session):
        await session.page.fill("#comment", "Unsaved")

    typed = page("last", "document.querySelector('#comment').value", exact_match="Unsaved")
    configs = [
        config(0, "__TRAC__/ticket/1", url="__TRAC__/ticket/1", pages=[COMMENTS], **LOGGED_IN),
        config(1, "__TRAC__/ticket/1", pages=[COMMENTS, typed], intent="Type at __TRAC__, __NOW__.", **LOGGED_IN),
    ]
    agent = Script({"0": comment, "1": only_type})
    results = list(run(agent, *configs, agent_concurrency=2))
    assert list(map(leaves, results)) == [[10, 10], [0, 10]]
    assert f"Type at {trac.url}, __NOW__." in agent.messages
    assert (tmp_path / "resets.txt").read_text() == "\n" * 2

    monkeypatch.delenv("GTA_GRADER_SITES")
    again = gta_grader.grade(tmp_path / "tasks", tmp_path / "out/runs/Script", out=tmp_path / "again", judge="none")
    assert [(leaves(one), one.published) for one in again] == [(leaves(one), one.published) for one in results]


async def write(session):
    await session.page.set_content("<form method=post action=/note><input></form>")
    await session.page.focus("input")
    await session.act(Action("press", text="Enter"), "send")


def test_a_task_that_was_meant_to_read_but_wrote_is_followed_by_a_reset(hub, run, sites_file, tmp_path):
    async def count_resets(_):
        return str(len((tmp_path / "resets.txt").read_text()))

    sites_file(hub={"reset": "echo >> resets.txt"})
    configs = [config(number, "__HUB__", answers={"exact_match": "2"}) for number in range(3)]
    results = run(Script({"0": write, "1": count_resets, "2": count_resets}), *configs, agent_concurrency=1)
    assert [one.score for one in results] == [0, 10, 10]


def test_work_left_by_another_agent_earns_nothing(hub, run):
    task = config(0, "__HUB__", pages=[page("__HUB__/notes", "", must_include=["Notes: 1"])])
    busy, idle = run({"busy": Script({"0": write}), "nothing": "nothing"}, task, agent_concurrency=1)
    assert (busy.score, idle.score) == (10, None)
    assert "solved before the agent began" in idle.checkpoints[0].reason


DRIVING = """
import os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.connect_over_cdp(os.environ["GTA_BROWSER_ENDPOINT"]).contexts[0].new_page()
    page.goto(os.environ["GTA_PAGE_URL"] + "/ticket/2")
    page.fill("#comment", "Unsaved")
    print(page.inner_text(".trac-author-user"))
"""
FETCHING = """
import json, os, re, sys, urllib.request
(cookie,) = [one for one in json.load(open(os.environ["GTA_STORAGE_STATE"]))["cookies"] if one["name"] == "trac_auth"]
url = re.search("Start at (.*)", sys.stdin.read())[1] + "/ticket/2"
html = urllib.request.urlopen(urllib.request.Request(url, headers={"Cookie": "trac_auth=" + cookie["value"]})).read()
open(os.environ["GTA_FINAL_URL_FILE"], "w").write(url + "\\n")
print(cookie, file=sys.stderr)
print(re.search('trac-author-user">(.*?)<', html.decode())[1], cookie["value"])
"""


@pytest.mark.needs("tracd")
def test_outside_agents_are_logged_in_and_their_last_page_is_captured(trac, run, tmp_path):
    def python(code):
        return {"command": f"{sys.executable} -c {shlex.quote(code)}"}

    typed = page("last", "document.querySelector('#comment').value", exact_match="Unsaved")
    task = config(0, answers={"must_include": "noor"}, url="__TRAC__/ticket/2", pages=[typed], **LOGGED_IN)
    agents = {"driving": python(DRIVING) | {"env": {"GTA_BROWSER_ENDPOINT": "new"}}, "fetching": python(FETCHING)}
    assert list(map(leaves, run(agents, task))) == [[10, 10, 10], [10, 10, 0]]
    assert not list((tmp_path / "out").rglob("storage_state.json"))
    cookie = json.loads(trac.storage_state.read_text())["cookies"][0]["value"].encode()
    assert [one for one in (tmp_path / "out").rglob("*") if one.is_file() and cookie in one.read_bytes()] == []


def test_targets_are_read_without_writing_and_each_page_is_loaded_once(hub, run, monkeypatch):
    async def wander(session):
        await session.page.goto(f"{hub.url}/f/bread/12/it's/comment")

    for name, value in {"SHOPPING": hub.url, "SHOPPING_ADMIN": hub.url, "SHOPPING_ADMIN_PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(name, value)
    heading, role = "document.querySelector('h1').outerText", "func:gitlab_get_project_memeber_role(__page__, '{}')"
    opening = ["document.querySelector('button').click()"]
    pages = [
        page("func:reddit_get_post_url('__last_url__')", heading, exact_match="Sourdough"),
        page("last", heading, exact_match="A comment"),
        page("__HUB__/late", "document.querySelector('[id=late').outerText", exact_match="Here now"),
        page("__HUB__/panel", "document.querySelector('#n').value", prep_actions=opening, exact_match="7"),
        page("__HUB__/members", role.format("bo"), must_include=["Guest"]),
        page("func:shopping_get_latest_order_url()", "", must_include=["Order 31"]),
        page("last", "func:shopping_get_sku_latest_review_author('A1')", exact_match="New"),
        page("last", "func:shopping_get_sku_latest_review_rating('A1')", exact_match="80"),
        page("__HUB__/members", role.format("cy"), must_include=["Guest"]),
        page("last", "document.querySelector('#absent').value", must_include=["a"]),
        page("last", "document.querySelector('h1'", exact_match="a"),
        page("last", "document.querySelecter('h1')", exact_match="a"),
    ]
    (result,) = run(Script({"0": wander}), config(0, "__HUB__", pages=pages))
    assert leaves(result) == [10] * 8 + [0, 0, None, None]
    assert (hub.seen.count("GET /members"), hub.seen.count("POST /save")) == (1, 0)


def test_ending_on_a_page_that_fails_is_the_agents_zero(hub, run):
    async def stray(session):
        await session.page.goto(f"{hub.url}/crash")

    post = page("func:reddit_get_post_url('__last_url__')", "", must_include=["Sourdough"])
    assert [one.score for one in run(Script({"0": stray}), config(0, "__HUB__", pages=[post]))] == [0]


def test_a_page_is_captured_after_a_time_out_which_passes_no_impossible_task(hub, run):
    async def hang(session):
        await session.page.goto(f"{hub.url}/members")
        await asyncio.Event().wait()

    configs = [config(0, "__HUB__", url="__HUB__/members"), config(1, "__HUB__", answers={"fuzzy_match": "N/A"})]
    results = run({"slow": Script({"0": hang, "1": hang}), "nothing": "nothing"}, *configs, agent_timeout=2)
    assert [one.score for one in results] == [10, 0, 0, 10]


def test_a_native_rubric_is_run_and_its_judge_reads_the_saved_text(hub, tmp_path, chat_server):
    chat_server.script = lambda asked: {"verdicts": [verdict("says", 10 * ("Sourdough" in asked.evidence))]}
    check = {"type": "program_html", "url": f"{hub.url}/f/bread/12/", "save_as": "post.txt"}
    checkpoints = [{"id": "post", "check": check}, {"id": "says", "requirement": "Bread.", "path": "captured/post.txt"}]
    rubric = {"id": "t", "goal": "Post.", "start_url": f"{hub.url}/members", "checkpoints": checkpoints}
    path = write_files(tmp_path, {"rubric.json": json.dumps(rubric)})["rubric.json"]
    (result,) = gta_grader.run(path, "nothing", out=tmp_path / "out", judge="scripted", base_url=chat_server.url)
    assert (leaves(result), "GET /members" in hub.seen) == ([10, 10], True)
    assert "draft" not in chat_server.requests[0].evidence


def test_a_password_logs_in_and_reaches_no_result_while_a_lapse_is_ungraded(hub, run, tmp_path, monkeypatch):
    async def read(session):
        return await session.page.inner_text("a")

    async def leave(session):
        await session.page.goto(f"{hub.url}/logout")
        return "gone"

    async def lapse(_):
        hub.sessions.clear()

    monkeypatch.setenv("HUB_USERNAME", "ada")
    monkeypatch.setenv("HUB_PASSWORD", PASSWORD)
    configs = [config(number, "__HUB__", answers={"exact_match": "logout"}, **LOGGED_IN) for number in range(3)]
    lapsed, fresh, left = run(Script({"0": lapse, "1": read, "2": leave}), *configs, agent_concurrency=1)
    assert left.score == 0  # Its own doing, and no lapse.
    assert (lapsed.score, lapsed.published["score"], fresh.score) == (None, None, 10)
    assert "logged out of hub" in lapsed.checkpoints[0].reason
    assert not any(PASSWORD.encode() in one.read_bytes() for one in (tmp_path / "out").rglob("*") if one.is_file())

    monkeypatch.setenv("HUB_PASSWORD", "oat-5")
    with pytest.raises(InputError, match=r"^hub: the site refused the password of ada$"):
        run(Script({}), *configs)


@pytest.mark.parametrize(
    ("reset", "status", "cause"),
    [(None, 500, "status 500"), ("true", 503, "is down"), ("echo no disk; exit 3", 200, "status 3: no disk")],
)
def test_a_site_that_fails_or_is_not_reset_is_ungraded(hub, run, sites_file, reset, status, cause):
    async def break_site(_):
        hub.status = status

    sites_file(hub={"reset": reset, "reset_wait": 0})
    configs = [config(number, "__HUB__", answers={"exact_match": "a"}, require_reset=True) for number in range(2)]
    results = run(Script(dict.fromkeys("01", break_site)), *configs)
    assert [(one.score, cause in one.checkpoints[0].reason) for one in results] == [(None, True)] * 2


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({}, "^trac: has no address; set TRAC,[^\n]*$"),
        ({"url": "localhost:8000"}, "must start with http"),
        ({"url": "http://trac.test"}, "its tasks start logged in"),
        ({"url": "http://trac.test", "storage_state": "absent.json"}, "absent.json"),
        ({"url": "http://trac.test", "storage_state": "sites.json"}, "holds no login"),
        ({"url": "http://trac.test", "password": "a"}, "put it in the variable TRAC_PASSWORD"),
        ({"rest": "true"}, "sites.json:1: unknown key 'rest'; did you mean 'reset'"),
    ],
)
def test_a_bad_set_up_is_refused_before_anything_starts(run, sites_file, tmp_path, entry, problem):
    sites_file(trac=entry)
    with pytest.raises(InputError, match=problem):
        run("nothing", *(config(number, url="__TRAC__/a", **LOGGED_IN) for number in range(2)))
    assert not (tmp_path / "out/runs").exists()
