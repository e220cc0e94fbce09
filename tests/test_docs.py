import re

import pytest

import gta_grader
from gta_grader.cli import main
from gta_grader.suites import load_rubrics
from tests.conftest import ROOT, write_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / name if name else page).read_text(encoding="utf-8", errors="replace")
        headings = {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"#+ (.*)", target)}
        assert not anchor or anchor in headings, f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(re.findall(r"docs/[\w.-]+", PAGES[0].read_text("utf-8")))


def test_the_readme_shows_what_the_example_prints(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    arguments = re.search(r"gta-grader (grade .*) --out out", (ROOT / "Makefile").read_text())[1].split()
    assert main([*arguments, "--out", str(tmp_path)]) == 0
    assert (
        re.search(r"```\n(Run .*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)[1] in capsys.readouterr().out
    )


def test_the_rubrics_in_the_manual_load(tmp_path):
    first, second = blocks("docs/rubrics.md", "yaml")
    write_files(tmp_path, {"a.yaml": first, "b.yaml": second, "capitals.csv": "country,capital\nPeru,Lima\n"})
    assert list(load_rubrics([tmp_path / "a.yaml", tmp_path / "b.yaml"]).tasks) == ["sales-review", "capital-Peru"]


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rubrics", "fixtures"):
        (tmp_path / name).symlink_to(ROOT / name)
    exec(*blocks("docs/grading.md", "python"), {})
    assert gta_grader.Results("out").runs["good"].bounds["root_score"][1] == 10
