import json

import pytest

from gta_grader.model import InputError
from gta_grader.traces.reading import read_trace

KEY = "q7Lm2Xw9Rt4Vb8Nc3Kd6Hs1"
TREE = {"branches": [{"id": 0}, {"id": 1, "parent": 0, "action": "click(4)", "reward": 0.5}], "path": [0, 1]}
CLICK = {"type": "action", "tool": "click", "arguments": {"id": 4}, "reason": "Save it."}
RECORDS = [
    {"type": "operator", "format": 1},
    CLICK,
    {"type": "effect", "held": ["POST /a"]},
    {"type": "restore", "restored": True},
    CLICK | {"time": "2027-01-01T10:00:00Z"},
    {"type": "effect", "sent": ["POST /a"], "time": "2027-01-01T10:00:02Z"},
    CLICK,
    {"type": "effect", "error": "it is covered"},
]


def read(tmp_path, records):
    (tmp_path / "trace.jsonl").write_text("\n".join(map(json.dumps, records)))
    return read_trace(tmp_path / "trace.jsonl")


def ending(tree):
    return {"type": "end", "replies": 7, "usage": {"input_tokens": 9, "output_tokens": 2}, "search": tree}


def test_actions_that_took_place_are_the_calls(tmp_path):
    trace = read(tmp_path, [*RECORDS, ending(TREE)])
    assert [(call.outcome, call.result, call.seconds, call.remark) for call in trace.calls] == [
        ("ok", "sent POST /a", 2, "Save it."),
        ("error", "it is covered", None, "Save it."),
    ]
    assert (trace.final, trace.steps, trace.usage.input, trace.gaps) == (None, 7, 9, [])
    assert trace.search.branches[1].reward == 0.5


def test_a_trace_without_its_end_says_so(tmp_path):
    trace = read(tmp_path, RECORDS)
    assert (trace.gaps, trace.search) == (["its end is missing"], None)


def test_keys_are_removed_from_the_tree(tmp_path):
    branches = [{"id": 0, "action": f'fill(2, "{KEY}")'}, {"id": 1, "parent": 0, "reason": f"password={KEY}"}]
    assert KEY not in repr(read(tmp_path, [*RECORDS, ending({"branches": branches})]))


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"type": "operator", "format": 2}, CLICK], "newer gta-grader"),
        ([*RECORDS, ending({"branches": [{"id": "x"}]})], "search.branches.0.id"),
        ([*RECORDS, ending({"branches": [{"id": 0}, {"id": 1, "parent": 1}]})], "branch 1 needs"),
        ([*RECORDS, ending({"branches": [{"id": 0}, {"id": 0, "parent": 0}]})], "branch 0 needs"),
        ([*RECORDS, ending(TREE | {"path": [0, 5]})], "on its path"),
    ],
)
def test_a_damaged_tree_is_named(tmp_path, records, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, records)
