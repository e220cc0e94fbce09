import json
import re
from dataclasses import fields

import pytest
import yaml
from jsonschema import Draft202012Validator

from gta_grader.cli import main
from gta_grader.model import Checkpoint
from gta_grader.suites import load_rubrics
from gta_grader.suites.data_file import DataFile
from tests.conftest import ROOT, write_files

PUBLISHED = (ROOT / "docs/rubric.schema.json").read_text()
VALIDATOR = Draft202012Validator(json.loads(PUBLISHED))


def task(**leaf):
    return {"id": 1, "goal": "Work.", "checkpoints": [{"id": "a", "requirement": "It is done."} | leaf]}


def test_the_published_schema_is_current(capsys):
    assert main(["lint", "--schema"]) == 0
    assert capsys.readouterr().out == PUBLISHED, "run: gta-grader lint --schema > docs/rubric.schema.json"
    Draft202012Validator.check_schema(VALIDATOR.schema)


def test_every_key_of_a_checkpoint_is_explained():
    keys = VALIDATOR.schema["$defs"]["Checkpoint"]["properties"]
    assert [field.name for field in fields(Checkpoint) if "description" not in keys[field.name]] == []


def test_the_ready_rubrics_and_the_documented_checks_fit():
    rubrics = [DataFile(path).data for path in ROOT.glob("rubrics/*/rubric.yaml")]
    examples = re.findall(r"```yaml\n(check:.*?)```", (ROOT / "docs/checks.md").read_text(), re.DOTALL)
    assert rubrics
    assert examples
    for data in [*rubrics, *(task(**DataFile(ROOT / "example.yaml", text).data) for text in examples)]:
        VALIDATOR.validate(data)


@pytest.mark.parametrize(
    "data",
    [
        [task(weight="2"), task() | {"id": "b", "tags": "one"}],
        task(path="*.pdf", check={"type": "file_exists"}),
        task(check={"type": "headings", "headings": "Summary"}),
        task(check={"type": "table", "rows": 3}),
        task(check={"type": "word_count", "max": "{{limit}}"}) | {"cases": "rows.csv"},
    ],
)
def test_short_forms_that_load_also_fit(tmp_path, data):
    path = write_files(tmp_path, {"r.yaml": yaml.safe_dump(data), "rows.csv": "limit\n5\n"})["r.yaml"]
    assert load_rubrics([path]).tasks
    VALIDATOR.validate(data)


@pytest.mark.parametrize(
    "data",
    [
        {"id": "t", "goal": "Work."},
        task(wieght=2),
        task(weight="heavy"),
        task(scale="stars"),
        task(check={"type": "contians", "text": "a"}),
        task(check={"type": "contains"}),
        task(check={"type": "word_count", "max": -1}),
        task(checkpoints=[{"id": "b", "steps": [{"clik": "#a"}]}]),
    ],
)
def test_mistakes_do_not_fit(data):
    assert not VALIDATOR.is_valid(data)
