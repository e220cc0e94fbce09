import pytest

from gta_grader.checks.json import data as json_data
from gta_grader.evidence import limits
from gta_grader.model import CannotGrade

SCHEMA = {
    "type": "object",
    "required": ["total"],
    "properties": {"total": {"$ref": "#/$defs/amount"}, "due": {"format": "date"}},
    "$defs": {"amount": {"type": "number"}},
}


@pytest.mark.parametrize(
    ("content", "observed", "location"),
    [
        ('{"total": 3}', "fits the schema", None),
        ('{"total": 3}'.encode("utf-16"), "fits the schema", None),
        ('{"total": "3"}', "'3' is not of type 'number'", "$.total"),
        ('{"total": 3, "due": "soon"}', "'soon' is not a 'date'", "$.due"),
        ("{}", "'total' is a required property", "$"),
        ('{"total": NaN}', "is not JSON: it holds NaN", None),
        ('{\n"total": }', "is not JSON: Expecting value at line 2", None),
    ],
)
def test_json_schema(check, content, observed, location):
    finding = check("json_schema", {"a.json": content}, path="a.json", schema=SCHEMA)
    assert (finding.credit, finding.observed, finding.location) == (observed == "fits the schema", observed, location)


def test_json_may_come_as_lines_or_in_the_final_message(check):
    beside = {"s.json": '{"type": "array", "minItems": 2, "items": {"pattern": "^a"}}'}
    assert check("json_schema", {"a.jsonl": '"ab"\n\n"ac"\n'}, beside=beside, schema="s.json").credit
    assert not check("json_schema", {"a.jsonl": '"ab"\n"cd"\n'}, beside=beside, schema="s.json").credit
    assert check("json_schema", {}, final='Here:\n```json\n{"total": 1}\n```', path="final.txt", schema=SCHEMA).credit


@pytest.mark.parametrize(
    ("type_", "keys"),
    [
        ("json_schema", {"schema": {"patternProperties": {"^(a|aa)+$": {}}}}),
        ("json_path", {"query": "$[?match(@, '(a|aa)+')]"}),
    ],
)
def test_a_runaway_pattern_is_ungraded(check, monkeypatch, type_, keys):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 1)
    monkeypatch.setattr(json_data, "_START_SECONDS", 0)
    text = "a" * 60 + "!"
    with pytest.raises(CannotGrade, match="passed the limit of 1 s"):
        check(type_, {"a.json": f'{{"{text}": "{text}"}}'}, **keys)


@pytest.mark.parametrize(
    ("keys", "met"),
    [
        ({"query": "$.ok"}, True),
        ({"query": "$.missing"}, False),
        ({"query": "$.ok", "equals": True}, True),
        ({"query": "$.ok", "equals": 1}, False),
        ({"query": "$.ok", "equals": None}, False),
        ({"query": "$.ok", "min": 0}, False),
        ({"query": "$.items[0]", "equals": {"price": 3.001}, "tolerance": 0.01}, True),
        ({"query": "$.items[*].price", "min": -1, "count": 2}, True),
        ({"query": "$.items[*].price", "min": 0}, False),
        ({"query": "$.items[?@.price > 5]", "count": 0}, True),
    ],
)
def test_json_path(check, keys, met):
    assert check("json_path", {"a.json": '{"ok": true, "items": [{"price": 3}, {"price": -1}]}'}, **keys).credit is met
