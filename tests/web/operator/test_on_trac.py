"""`run --agent operator` on a real site, with a scripted server for a model."""

import json
import re
from shlex import join

import pytest

import gta_grader
from tests.support.chat_server import verdict
from tests.support.trac import trac_site

pytestmark = pytest.mark.needs("chromium", "tracd")

NAIVE = dict.fromkeys(("checkpoints", "reroot", "delay_flagged", "defer_stops", "compare", "gate"), False)
COMMENTS = "document.querySelectorAll('#changelog .comment').length"
CONFIG = {
    "task_id": 1,
    "intent": 'Comment "Seen again" here, then say who owns the next ticket.',
    "start_url": "__TRAC__/ticket/1",
    "eval": {
        "eval_types": ["string_match", "program_html"],
        "reference_answers": {"must_include": ["felix |OR| unseen-reference"]},
        "program_html": [{"url": "__TRAC__/ticket/1", "locator": COMMENTS, "required_contents": {"exact_match": "1"}}],
    },
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with trac_site(tmp_path_factory.mktemp("trac")) as served:
        yield served


def next_call(text):
    """After the comment, two variants stray to the wiki, so the search must come back for the third."""

    def id_of(pattern):
        return re.search(rf"\[(\d+)\] {pattern}", text, re.IGNORECASE)[1]

    url, step = re.search(r"\(active\): .* (\S+)", text)[1], re.search(r"This is step (\d+)", text)[1]
    if step == "1":
        return f'fill({id_of("textbox .(Add comment|You may use)")}, "Seen again", False)'
    if step == "2":
        return f"click({id_of('button .Submit changes')})"
    if step == "3":
        return f"click({id_of('link .Next Ticket' if 'REWORDED' in text else 'link .Wiki.,')})"
    return 'stop("felix")' if url.endswith("/ticket/2") else f"click({id_of('link .Storage')})"


def model(request):
    if request.leaves:
        action = request.evidence.partition("Next action")[2]
        score = 10 if "stop(" in action else 0 if "Storage" in action else 5
        return {"verdicts": [verdict(name, score) for name in request.leaves]}
    if "This is step" in request.text:
        return f"Summary: Seen.\nReason: Because.\nAction: {next_call(request.text)}"
    return {"subgoals": [{"title": "Done", "aim": "All is done."}]} if "subgoals" in request.text else "REWORDED"


@pytest.fixture
def run(site, chat_server, tmp_path, monkeypatch):
    reset = join(["cp", str(site.seed), str(site.database)])
    settings = {"url": site.url, "storage_state": str(site.storage_state), "reset": reset}
    (tmp_path / "sites.json").write_text(json.dumps({"trac": settings}))
    monkeypatch.setenv("GTA_GRADER_SITES", str(tmp_path / "sites.json"))
    chat_server.script = model

    def play(out, config=CONFIG, **options):
        (tmp_path / "tasks.json").write_text(json.dumps([config]))
        options |= {"model": "scripted", "base_url": chat_server.url}
        (result,) = gta_grader.run(
            tmp_path / "tasks.json", "operator", out=tmp_path / out, judge="none", agent_options=options
        )
        return result, gta_grader.trace(tmp_path / out / "runs/operator/1/trace.jsonl")

    return play


def comments(site):
    return site.rows("SELECT newvalue FROM ticket_change WHERE field = 'comment'")


def test_it_backtracks_after_a_comment_without_posting_it_again(run, site, chat_server, tmp_path):
    result, trace = run("out")
    assert (result.success, comments(site), trace.final) == (True, [("Seen again",)], "felix")
    assert (trace.search.counts["backtracks"], trace.search.counts["destructive"]) == (1, 1)
    assert [call.tool for call in trace.calls] == ["fill", "click", "click", "click", "stop"]
    for secret in ("unseen-reference", "#changelog"):
        assert not any(secret in json.dumps(request.body) for request in chat_server.requests)

    run("later", CONFIG | {"intent": "Comment on this ticket."}, examples=tmp_path / "out", steps=1)
    examples = "".join(
        re.findall(r"<examples about.*?</examples>", "".join(one.text for one in chat_server.requests), re.S)
    )
    assert "Next Ticket" in examples
    assert "link 'wiki'" not in examples.lower()


def test_naive_search_posts_it_twice_and_fails(run, site):
    assert (run("out", **NAIVE)[0].success, comments(site)) == (False, [("Seen again",)] * 2)
