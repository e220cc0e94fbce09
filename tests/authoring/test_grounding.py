import json
import re
from pathlib import Path

import pytest

from gta_grader.authoring.planning.consulting import render
from gta_grader.authoring.planning.grounding import OFFERED_CHECKS, Given, Grounds, Unfounded
from gta_grader.checks import parse_check

GOAL = """Write a Word report of 300–500 words, titled “Q3 Review”, by 1 March 2024, with three charts as PNG files,
a 2.5 minute audio clip, and totals.json with a total key, right to within 5%. 请写一份销售报告。"""
GROUNDS = Grounds(Given([GOAL]), Given(["product\tprice\nKettles\t1,250.50\nMugs\t7\nRevenue was $1.2M."]))


@pytest.mark.parametrize(
    ("check", "wrong"),
    [
        ({"type": "file_exists", "path": "*.docx"}, {"path": "*.pdf"}),
        ({"type": "file_exists", "path": "totals.json"}, {"path": "report.docx"}),
        ({"type": "file_exists", "path": "report/totals.json"}, {"path": "output/totals.json"}),
        ({"type": "file_exists", "path": "*report*.{docx,pdf}"}, {"path": "memo*.docx"}),
        ({"type": "file_count", "path": "*.png", "min": 3}, {"min": 7}),
        ({"type": "word_count", "min": 300, "max": 500}, {"max": 550}),
        ({"type": "duration", "path": "*.mp3", "equals": 150}, {"equals": 140}),
        ({"type": "contains", "text": "q3 review"}, {"text": "Executive Summary"}),
        ({"type": "headings", "headings": ["Q3 Review"], "ordered": False}, {"headings": ["Q3 Review", "Risks"]}),
        ({"type": "number", "value": 1250.5, "near": "Kettles"}, {"value": 250.5}),
        ({"type": "number", "value": 1200000}, {"near": "profit"}),
        ({"type": "number", "value": "$1.2M", "tolerance": "5%"}, {"tolerance": "50%"}),
        ({"type": "number", "value": "$1.2M"}, {"value": "$1.3M"}),
        ({"type": "number", "value": 1250.5, "tolerance": 0.01}, {"tolerance": 900}),
        ({"type": "date", "value": "2024-03-01"}, {"value": "2024-01-03"}),
        ({"type": "table", "columns": ["product"], "rows": {"min": 1}}, {"rows": 7}),
        ({"type": "table_cell", "row": "Mugs", "column": "price", "equals": 7}, {"equals": 8}),
        ({"type": "json_path", "path": "*.json", "query": "$.total"}, {"query": "$.sum"}),
        ({"type": "absent", "text": "Mugs"}, {"text": None, "pattern": "Mugs"}),
        ({"type": "contains", "text": "Mugs"}, {"text": " "}),
        ({"type": "contains", "text": "Mugs"}, {"colour": "Mugs"}),
        ({"type": "contains", "text": "Mugs"}, {"type": "python"}),
    ],
)
def test_a_check_expects_only_what_is_given(check, wrong):
    assert GROUNDS.check_of(json.dumps(check)) == check
    with pytest.raises(Unfounded):
        GROUNDS.check_of(json.dumps(check | wrong))


@pytest.mark.parametrize("text", ["{", "[]", '{"type": ["contains"]}', '{"type": "number", "value": NaN}'])
def test_garbage_is_no_check(text):
    with pytest.raises(Unfounded):
        GROUNDS.check_of(text)


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ('300-500 words, titled "Q3 Review".', True),
        ("Write a Word report … with three charts", True),
        ("销售报告", True),
        ("Write a report", False),
        ("30", False),
        ("with a", False),
        ("", False),
    ],
)
def test_a_quote_forgives_typography_but_not_words(quote, is_there):
    assert GROUNDS.demands.has_quote(quote) is is_there


def test_a_fact_needs_its_figures_and_its_source():
    GROUNDS.require_fact("Revenue was 1.2 million dollars.", "Revenue was $1.2M")
    with pytest.raises(Unfounded, match="eight is in neither"):
        GROUNDS.require_fact("Mugs cost eight.", "Mugs 7")
    with pytest.raises(Unfounded, match="source"):
        GROUNDS.require_fact("Kettles ran out.", "Kettles ran out")


def test_the_prompt_teaches_just_the_offered_checks():
    lines = re.findall(r'^\{"type".*', render("instructions"), re.MULTILINE)
    taught = [parse_check(json.JSONDecoder().raw_decode(line)[0], Path()).type for line in lines]
    assert sorted(taught) == sorted(OFFERED_CHECKS)
