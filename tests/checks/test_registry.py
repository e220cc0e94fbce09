import re
import subprocess
import sys

import pytest
import yaml
from pydantic import ValidationError

from gta_grader.checks import check_class, parse_check, registry
from tests.checks.samples import chart
from tests.conftest import ROOT, write_files

MANUAL = (ROOT / "docs/checks.md").read_text(encoding="utf-8")
(TESTS_EXAMPLE,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
# Others, such as those of traces, have their own page and tests.
PACKAGES = ("code", "files", "json", "tables", "text")
FILE_CHECKS = [name for name, place in registry._BUILT_IN.items() if place.partition(".")[0] in PACKAGES]


@pytest.mark.parametrize("name", FILE_CHECKS)
def test_each_check_has_one_valid_example_and_gives_no_credit_for_nothing(name, evidence_of):
    evidence = evidence_of({})
    beside = {"expected.csv": "a,b\n1,2", "expected.png": chart([9]), "tests/x": "x", "test_total.py": TESTS_EXAMPLE}
    write_files(evidence.task.folder, beside)
    (example,) = re.findall(rf"^### {name}\n\n```yaml\n(.*?)```", MANUAL, re.DOTALL | re.MULTILINE)
    check = parse_check(yaml.safe_load(example)["check"], evidence.task.folder)
    finding = check.run(evidence)
    assert (check.type, finding.credit, finding.observed) == (name, False, "no file was delivered")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("type: contains, text: ' '", "is blank"),
        ('type: contains, text: "\\u200b"', "nothing that a reader would see"),
        ("type: contains, text: a, txt: b", "Extra inputs"),
        ("type: file_exists", "path"),
        ("type: regex, pattern: '('", "not a usable pattern"),
        ("type: regex, pattern: '.*'", "matches any text"),
        ("type: regex, pattern: 'total|'", "matches any text"),
        ("type: regex, pattern: '.+'", "matches any text"),
        ("type: absent", "either `text` or `pattern`"),
        ("type: json_schema, schema: {type: thing}", "not a valid schema"),
        ("type: json_schema, schema: {pattern: '('}", "not a valid schema"),
        ("type: json_schema, schema: {require: [a]}", "no keyword that constrains"),
        ("type: json_schema, schema: {items: {$ref: 'https://schemas.invalid/a'}}", "nothing is fetched"),
        ("type: json_schema, schema: {$ref: '#/$defs/none'}", "not within the schema"),
        ("type: json_schema, schema: none.json", "cannot be read"),
        ("type: json_path, query: 'a['", "not a JSONPath"),
        ("type: number, value: many", "not a number"),
        ("type: number, value: true", "value"),
        ("type: number, value: .nan", "value"),
        ("type: number, value: 1, tolerance: -1", "amount of 0 or more"),
        ("type: date, value: 01/02/2024", "ambiguous"),
        ("type: word_count", "give a bound"),
        ("type: word_count, min: 0", "give a bound"),
        ("type: word_count, min: 5, max: 4", "is above"),
        ("type: page_count, min: 1, equals: 2", "not both"),
        ("type: headings, headings: []", "at least 1"),
        ("type: table", "give `columns` or `rows`"),
        ("type: table_cell, row: a, equals: 1", "either `cell`"),
        ("type: table_cell, cell: 'S!B7', equals: 1", "must name one cell"),
        ("type: table_equals, reference: none.csv", "does not exist"),
        ("type: table_equals, reference: header.csv", "no rows"),
        ("type: table_equals, reference: vague.csv", "row 2: 01/02/2024 may be"),
        ("type: image_similarity, reference: header.csv", "shows no picture"),
        ("type: image_size", "give `width` or `height`"),
        ("type: html, selector: 'a[['", "not a CSS selector"),
        ("type: html, selector: a, steps: [{fill: b}]", "need a text"),
        ("type: command, run: 'echo ('", "not valid shell"),
        ("type: command, run: []", "at least 1"),
        ("type: command, run: x, files: [none]", "does not exist"),
        ("type: python, file: bad.py", "bad.py:1"),
        ("type: python, file: idle.py", "no function named test"),
        ("type: python, file: fixture.py", "no arguments"),
        ("type: python, file: imports.py", "imports no_such_package"),
    ],
)
def test_a_mistaken_check_is_refused_before_grading(tmp_path, written, cause):
    beside = {
        "header.csv": "a,b\n",
        "vague.csv": "a,b\nx,01/02/2024",
        "bad.py": "def test(:",
        "idle.py": "x = 1",
        "fixture.py": "def test_a(tmp_path): pass",
        "imports.py": "def test_a(): import no_such_package",
    }
    write_files(tmp_path, beside)
    with pytest.raises(ValidationError, match=re.escape(cause)):
        parse_check(yaml.safe_load(f"{{{written}}}"), tmp_path)


def test_an_unknown_check_gets_a_suggestion(tmp_path):
    with pytest.raises(LookupError, match="did you mean 'contains'"):
        check_class("contain")
    with pytest.raises(LookupError, match="needs a `type`"):
        parse_check({}, tmp_path)


def test_contains_imports_nothing_heavy():
    code = (
        "import sys, gta_grader.checks as c; c.parse_check({'type': 'contains', 'text': 'a'}, '.'); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "gta_grader.checks.text.words" in loaded
    assert not loaded & {"regex", "jsonschema", "PIL", "psutil", "lxml", "gta_grader.checks.language.numerals"}
