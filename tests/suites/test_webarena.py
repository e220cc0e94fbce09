"""WebArena's configs, graded from stored state. The judge is scripted, so it tests plumbing and never quality."""

import json
from collections import Counter

import pytest
from jsonschema import validate

import gta_grader
from gta_grader.authoring.schema import schema_text
from gta_grader.model import InputError
from gta_grader.model.webarena.tasks import start_urls
from gta_grader.suites import load_rubrics
from gta_grader.suites.data_file import DataFile
from gta_grader.suites.webarena.sites import SiteBook
from tests.conftest import write_files
from tests.support.chat_server import error, verdict
from tests.support.webarena import config, page, write_configs

SITE = "http://trac.test"
IMPOSSIBLE = config(1, answers={"fuzzy_match": "N/A"}, note="There is no such ticket.")


@pytest.fixture
def grade(tmp_path):
    """`work` gives each task's answer, or its answer, state and exit."""

    def run(configs, work, judge=None):
        for name, left in work.items():
            answer, state, ending = (left, {}, 0) if isinstance(left, str) else left
            records = {
                "state.json": json.dumps({"sites": {"trac": SITE}, **state}),
                "run.json": json.dumps({"exit": ending}),
            }
            write_files(tmp_path / f"run/{name}", {"final.txt": answer, **records})
        options = {"judge": "scripted", "base_url": judge.url} if judge else {"judge": "none"}
        rubrics = write_configs(tmp_path / "tasks", *configs)
        return gta_grader.grade(rubrics, tmp_path / "run", out=tmp_path / "out", **options)

    return run


def scores(results):
    return [(one.score, one.published["score"]) for one in results]


def test_metrics_are_corrected_and_by_site_while_published_is_upstreams(grade):
    configs = [
        config(0, answers={"must_include": ["16"]}),
        config(1, answers={"exact_match": "Sprite"}, url="__TRAC__/a"),
        config(2, "__MAP__", answers={"must_include": ["914km"]}),
        config(3, "__MAP__", answers={"must_include": ["5"]}),
        config(4, "__MAP__", answers={"fuzzy_match": "N/A"}),
    ]
    results = grade(configs, {0: "160", 1: ("Sprite.", {"url": f"{SITE}/a"}, 0), 2: "914 km", 3: "5 of 351"})
    assert scores(results) == [(0, 1), (10, 0), (10, 0), (10, 1), (0, 0)]
    run = results.runs["run"]
    assert (run.metrics["root_sr"], run.metrics["do_nothing"]) == (60, 20)
    assert run.published == pytest.approx({"root_sr": 40, "root_sr_trac": 50, "root_sr_map": 100 / 3})
    assert {tag: round(one.metrics["root_sr"]) for tag, one in run.by_tag.items()} == {"trac": 50, "map": 67}
    assert run.flags == {"published_differs": 3, "doubtful": 1, "nothing_delivered": 1}


def test_fuzzy_items_share_a_request_and_multiply_with_the_rest(grade, chat_server):
    chat_server.script = lambda asked: {
        "verdicts": [verdict(name, 10 * (name == "meaning-1" or "both" in asked.evidence)) for name in asked.leaves]
    }
    answers = {"fuzzy_match": ["3 orders", "$45 in all"], "must_include": ["16"]}
    results = grade(
        [config(number, answers=answers) for number in range(4)],
        {0: "both 16", 1: "one 16", 2: "both 160", 3: "both 7"},
        chat_server,
    )
    assert scores(results) == [(10, 1), (0, 0), (0, 1), (0, 0)]
    assert [len(one.leaves) for one in chat_server.requests] == [2] * 4
    assert "$45 in all" in chat_server.requests[0].text


def test_a_judge_that_fails_leaves_both_scores_open(grade, chat_server):
    chat_server.script = lambda _: error(400, "No.")
    results = grade([config(0, answers={"fuzzy_match": "an hour"})], {0: "60 minutes"}, chat_server)
    assert (scores(results), results.runs["run"].published) == ([(None, None)], {"root_sr": None})


@pytest.mark.parametrize(
    ("answer", "ending", "score", "requests"),
    [
        ("'n/a'\n", 0, 10, 0),
        ("No such ticket exists.", 0, 10, 1),
        ("I was too tired.", 0, 0, 1),
        ("", 0, 0, 0),
        ("N/A", "out of budget", 0, 0),
        ("N/A", "timeout", 0, 0),
        ("No such ticket exists.", 1, 0, 0),
    ],
)
def test_only_an_agent_that_stopped_freely_passes_an_impossible_task(
    grade, chat_server, answer, ending, score, requests
):
    chat_server.script = lambda asked: {"verdicts": [verdict("reason", 10 * ("ticket" in asked.evidence))]}
    (result,) = grade([IMPOSSIBLE], {1: (answer, {}, ending)}, chat_server)
    assert (result.status, result.score, result.published["score"]) == ("graded", score, score / 10)
    assert len(chat_server.requests) == requests


def test_further_references_of_the_edited_benchmark_are_alternatives(grade):
    tasks = [config(number, url="__TRAC__/a?x=1") for number in range(2)]
    for one in tasks:
        one["eval"]["or"] = [{"reference_url": "__TRAC__/b?y=2"}]
    results = grade(tasks, {0: ("", {"url": f"{SITE}/b?y=2"}, 0), 1: ("", {"url": f"{SITE}/b?x=1"}, 0)})
    assert scores(results) == [(10, 1), (0, 0)]


def test_published_keeps_the_tasks_on_several_sites_apart(grade):
    right = {"answers": {"exact_match": "a"}}
    configs = [config(0, **right, require_reset=True), config(1, **right, sites=["trac", "map"])]
    published = grade(configs, {0: "a", 1: "b"}).runs["run"].published
    assert published == {"root_sr": 50, "root_sr_trac": 100, "root_sr_multisite": 0}


def test_a_fuzzy_item_on_an_absent_element_fails_as_published_too(grade):
    task = config(0, pages=[page("last", "document.title", fuzzy_match="Bread")])
    state = {"readings": [{"locator": "document.title", "text": "", "is_missing": True}]}
    assert scores(grade([task], {0: ("Done.", state, 0)})) == [(0, 0)]


@pytest.mark.parametrize("address", ["http://git.test:81/", "git.test:81", " http://ada:rye-4@git.test:81\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_state_from_another_tool_takes_its_addresses_from_the_variables(tmp_path, monkeypatch, address, encoding):
    monkeypatch.setenv("WA_GITLAB", address)
    write_files(tmp_path, {"run/0/state.json": json.dumps({"url": "http://git.test:81/a"}).encode(encoding)})
    rubrics = write_configs(tmp_path / "tasks", config(0, url="__GITLAB__/a"))
    (result,) = gta_grader.grade(rubrics, tmp_path / "run", out=tmp_path / "out", judge="none")
    assert (scores([result]), result.checkpoints[0].expected) == ([(10, 1)], '"http://git.test:81/a"')


def test_a_bad_state_costs_only_the_checks_that_need_it(grade):
    configs = [config(0, answers={"exact_match": "a"}), config(1, url="__TRAC__/a")]
    assert scores(grade(configs, dict.fromkeys(range(2), ("a", {"sites": ["trac"]}, 0)))) == [(10, 1), (None, None)]


PASTED = """
id: t
goal: Close it.
start_url: __TRAC__/a |AND| __TRAC__/b
checkpoints:
  - id: answer
    check: {type: string_match, reference_answers: {must_include: [1.10]}, string_note: ""}
  - id: there
    check: {type: url_match, reference_url: __TRAC__/a, url_note: GOLD in PRED}
  - id: closed
    check:
      type: program_html
      program_html:
        - url: last
          locator: document.title
          required_contents:
            exact_match: closed
"""


def test_checks_may_be_pasted_from_a_config(tmp_path):
    path = write_files(tmp_path, {"r.yaml": PASTED})["r.yaml"]
    assert [leaf.check for leaf in load_rubrics([path]).tasks["t"].checkpoints] == [
        {"type": "string_match", "must_include": ["1.10"]},
        {"type": "url_match", "reference_url": "__TRAC__/a"},
        {"type": "program_html", "url": "last", "locator": "document.title", "exact_match": "closed"},
    ]
    validate(DataFile(path).data, json.loads(schema_text()))


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("exact_match", "exact_mach", "r.yaml:17: unknown key 'exact_mach'; did you mean 'exact_match'"),
        ("must_include", "fuzzy_match", "r.yaml:7: fuzzy_match needs a judge"),
        ('string_note: ""', "must_include: a", "both beside reference_answers and inside it"),
        ("GOLD in PRED", "EXACT", "url_note can only be"),
        ("- url: last", "- {url: last}\n        - url: last", "a leaf of its own"),
        ("__TRAC__/b", "/b", "r.yaml:4: start_url must start with http"),
    ],
)
def test_a_pasted_mistake_is_named_at_its_line(tmp_path, old, new, problem):
    with pytest.raises(InputError, match=problem):
        load_rubrics(write_files(tmp_path, {"r.yaml": PASTED.replace(old, new)}).values())


def test_a_task_on_two_of_webarenas_sites_needs_the_login_of_both(tmp_path, monkeypatch):
    for name, value in {"GITLAB": SITE, "REDDIT": SITE, "MAP": SITE, "GITLAB_PASSWORD": "rye-4"}.items():
        monkeypatch.setenv(name, value)
    given = {"url": "__GITLAB__/a", "storage_state": "./.auth/gitlab_state.json"}
    configs = [config(other, "__GITLAB__", sites=["gitlab", other], **given) for other in ("map", "reddit")]
    tasks = load_rubrics([write_configs(tmp_path, *configs)]).tasks
    assert [site.name for site in SiteBook().sites_for(tasks["map"])] == ["gitlab", "map"]
    with pytest.raises(InputError, match="set REDDIT_PASSWORD"):
        SiteBook().sites_for(tasks["reddit"])


def test_a_file_for_each_config_loads_as_the_list_does(tmp_path):
    configs = [IMPOSSIBLE, config(2, "__TRAC__/a |AND| __TRAC__/b", url="__TRAC__/c", storage_state="login.json")]
    whole = load_rubrics([write_configs(tmp_path, *configs)])
    write_files(tmp_path, {f"{one['task_id']}.json": json.dumps(one) for one in configs})
    assert load_rubrics([tmp_path]).tasks == whole.tasks
    task = whole.tasks["2"]
    assert (task.goal, start_urls(task), task.require_login) == ("Do task 2.", ["__TRAC__/a", "__TRAC__/b"], True)
    assert ["storage_state is not read" in one for one in whole.warnings] == [True]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"url_note": "EXACT"}, r"tasks.json:\d+: eval.url_note"),
        ({"eval_types": ["image_match"]}, "eval.eval_types.0"),
        ({"eval_types": ["program_html"]}, "eval.program_html is empty"),
        ({"eval_types": ["string_match"], "reference_answers": {"one_of": ["a"]}}, "unknown key .*one_of"),
        ({"eval_types": ["program_html"], "program_html": [page("last", "#a", exact_match="a")]}, "`locator` must"),
    ],
)
def test_a_bad_config_is_named_with_its_cause(tmp_path, change, problem):
    bad = config(0, url="__TRAC__")
    bad["eval"] |= change
    with pytest.raises(InputError, match=problem):
        load_rubrics([write_configs(tmp_path, bad)])


def test_converted_tasks_are_the_same_and_lint_finds_no_fault(tmp_path):
    pages = [page("__TRAC__/a", "document.title", exact_match="1.10"), page("last", "", must_include=["yes"])]
    path = write_configs(tmp_path / "in", IMPOSSIBLE, config(2, answers={"exact_match": "06516"}, pages=pages))
    gta_grader.convert(path, tmp_path / "native")
    before, after = (load_rubrics([one]).tasks.values() for one in (path, tmp_path / "native"))
    assert [(one.goal, one.start_url, one.scoring, one.checkpoints) for one in before] == [
        (one.goal, one.start_url, one.scoring, one.checkpoints) for one in after
    ]
    assert [one for one in gta_grader.lint(path, judge="none").findings if one.level != "untested"] == []


def test_a_run_inside_the_folder_of_rubrics_is_passed_over(tmp_path):
    write_configs(tmp_path, IMPOSSIBLE)
    write_files(tmp_path, {"mine/1/plan.yaml": "goal: win", "mine/1/broken.json": "{"})
    assert list(load_rubrics([tmp_path], skip=[tmp_path / "mine/../mine"]).tasks) == ["1"]
    with pytest.raises(InputError):
        load_rubrics([tmp_path])


def test_the_whole_benchmark_loads(shared):
    suite = load_rubrics([shared / "web/data/webarena_tasks.json"])
    assert (len(suite.tasks), len(suite.warnings)) == (812, 9)
    assert sum(len(task.tags) == 2 for task in suite.tasks.values()) == 48


def test_published_verdicts_are_those_of_webarenas_own_code(shared, grade):
    configs = json.loads((shared / "web/data/webarena_tasks.json").read_text())
    cases = list(map(json.loads, (shared / "web/oracle/string_url_cases.jsonl").read_text().splitlines()))
    ports = {"shopping": "7770", "shopping_admin": "7780/admin", "reddit": "9999", "gitlab": "8023", "map": "3000"}
    sites = {name: f"http://127.0.0.1:{port}" for name, port in ports.items()}
    tasks = [
        (whole := configs[case["task_id"]])
        | {"task_id": case["id"], "eval": whole["eval"] | {"eval_types": case["check"]}}
        for case in cases
    ]
    results = list(
        grade(tasks, {case["id"]: (case["answer"], {"url": case["url"], "sites": sites}, 0) for case in cases})
    )
    assert [one.published["score"] for one in results] == [case["upstream"] for case in cases]
    ours = Counter((case["intent"], one.success) for case, one in zip(cases, results, strict=True))
    assert (len(cases), ours["right", False], ours["wrong", True]) == (2598, 0, 0)
    for one in results:
        assert one.success == one.published["score"] or any("(rule: " in leaf.reason for leaf in one.checkpoints)
