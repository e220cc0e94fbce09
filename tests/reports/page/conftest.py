import json

import pytest
from playwright.sync_api import expect, sync_playwright

import gta_grader
from gta_grader.runtime.browser import find_chromium
from tests.conftest import write_files

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens the report of an OUT. The test fails on a script's error, a breach of the policy, or any other request."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda one: one.url.startswith("data:") or "/report.html" in one.url or faults.append(one.url))

    def visit(out, view="overview"):
        page.goto("about:blank")
        page.goto(f"{(out / 'report.html').as_uri()}#{view}")
        page.wait_for_selector("h1, .empty")
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def grade_runs(tmp_path):
    """Grades {run: {path in the run: content}} against a list of tasks, and returns OUT."""

    def grade(tasks, runs, **options):
        write_files(tmp_path, {"rubric.json": json.dumps([{"goal": "Write it.", **task} for task in tasks])})
        for name, files in runs.items():
            write_files(tmp_path / name, files)
        paths, options = [tmp_path / name for name in runs], {"judge": "none", **options}
        return gta_grader.grade(tmp_path / "rubric.json", paths, out=tmp_path / "out", **options).out

    return grade
