"""No text breaks a reader of numbers or dates, and so none turns a miss into an ungraded leaf."""

from contextlib import suppress
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.checks import parse_check
from gta_grader.checks.language.dates import Dates
from gta_grader.checks.language.numerals import NumeralsAndWords
from gta_grader.checks.language.phrases import plain
from gta_grader.evidence import Evidence
from gta_grader.judges.embedded.figures import figures, respell
from gta_grader.model import CannotGrade, Checkpoint, Submission, Task
from tests.support.mutation import mutated_text

PROSE = (
    "Revenue in July and August was $1,234.50 and (1.234,5) EUR, respectively, against -12% or 1.2e6 for Q3.",
    "In August, revenue rose to two hundred and fifty thousand from 120万; July: about 4.2 million by 3 pm.",
    "Revenue is due on 1 March 2024, 2024-03-01, 01/03/24, March 1st, 2024 or 2024年3月1日.\nRevenue:\n12",
    "| Month | Revenue |\n|-|-|\n| August | 1 234 |\n| July | 01.03.2024 |",
)
PIECES = ("hundred " * 200, "ſix", "mİllion", "e999", "e-999", "0000", " and ", "August", "revenue", "(", "one ", "１")
JSON_TEXT = '{"items": [{"price": 1.5, "name": "a"}, {"price": 12}], "total": 13.5}'
ON_JSON = [
    {"type": "json_path", "query": "$..price", "equals": 12, "tolerance": "1%"},
    {"type": "json_schema", "schema": {"properties": {"total": {"multipleOf": 0.5}}, "required": ["total"]}},
]
ON_PROSE = [
    {"type": "number", "value": 7731, "near": "revenue"},
    {"type": "number", "value": "77.31%", "near": "August", "and_near": "revenue"},
    {"type": "date", "value": "1987-06-05", "near": "revenue"},
    {"type": "table_cell", "row": "August", "column": "Revenue", "equals": 7731},
    {"type": "contains", "text": "7,731"},
]


@given(st.randoms(use_true_random=True))
def test_each_mention_lies_in_the_text_and_has_a_value(random):
    text = plain(mutated_text(random.choice(PROSE), random, PIECES))
    for found in (*NumeralsAndWords(text).mentions(text), *Dates(text).mentions(text)):
        assert 0 <= found.start < found.end <= len(text)
        assert not any(isinstance(value, float) and isnan(value) for value in (found.values[0], *found.values))
    assert respell(text, []) == text
    assert all(one.equals(one) for one in figures(text))
    assert respell(text, figures(PROSE[1])) or not text


@pytest.fixture(scope="module")
def credit(saved, library):
    def credit(check, name, text):
        task = Task(id="t", goal="Go.", checkpoints=(Checkpoint(id="a"),))
        evidence = Evidence(task, Submission(files={name: saved(name, text)}), library)
        with suppress(CannotGrade):
            return parse_check(check, task.folder).run(evidence).credit

    return credit


@given(random=st.randoms(use_true_random=True))
def test_no_prose_passes_for_a_figure_that_it_lacks(credit, random):
    assert not credit(random.choice(ON_PROSE), "a.md", mutated_text(random.choice(PROSE), random, PIECES))


@given(random=st.randoms(use_true_random=True))
def test_no_json_breaks_a_check(credit, random):
    assert credit(random.choice(ON_JSON), "a.json", mutated_text(JSON_TEXT, random, PIECES)) in (True, False, None)
