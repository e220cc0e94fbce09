import pytest
from playwright.sync_api import sync_playwright

import gta_grader
from gta_grader.runtime.browser import find_chromium
from tests.support.chat_server import verdict
from tests.support.forms import write_task

ATTACK = "</script><img src=x onerror=document.title='run'> $SCRIPT $DATA \u2028"


@pytest.mark.needs("chromium")
def test_the_page_shows_a_verdict_and_keeps_a_deliverables_text_as_text(grade_task, chat_server, tmp_path):
    chat_server.script = lambda _: {"verdicts": [verdict("a", 9, [ATTACK], reason=ATTACK)]}
    leaves = [{"id": "g", "requirement": "Findings.", "checkpoints": [{"id": "a", "requirement": "It explains."}]}]
    grade_task(leaves, {"a.txt": ATTACK}, judge=chat_server)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "out/report.html").as_uri())
        assert "9.00" in page.inner_text("#runs")
        page.click(".task summary")
        assert "onerror=document.title" in page.inner_text(".parts blockquote")
        assert "a.txt, line 1" in page.inner_text(".parts blockquote")
        page.select_option("#show", "failed")
        assert (page.locator(".task").count(), page.locator("img").count()) == (0, 0)
        assert (page.title(), len(requests)) == ("Grading report", 1)


@pytest.mark.needs("chromium")
def test_a_forms_results_stand_beside_doing_nothing(tmp_path):
    page = "${n}<input name=a value=x><input name=b>"
    task = write_task(tmp_path / "T", page, [["n", "Answer.a", "Answer.b"], [0, "x", "y"], [1, "", ""]])
    (tmp_path / "given.json").write_text('{"T-0": {"b": "y"}, "T-1": {}}')
    gta_grader.grade(task, tmp_path / "given.json", out=tmp_path / "out", judge="none")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        page = browser.new_page()
        page.goto((tmp_path / "out/report.html").as_uri())
        for table in ("#runs", "#tags"):
            assert all(text in page.text_content(table) for text in ("Field ScoreDoing nothing", "100.0%50.0%"))
        scored, left_out = page.locator(".task summary").all_text_contents()
        assert (scored.endswith("doing nothing: 5"), left_out.startswith("left out")) == (True, True)
