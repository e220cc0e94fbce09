import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.model.forms.scoring import rouge_l, score
from gta_grader.model.published.turking import published_score


@pytest.mark.parametrize(
    ("kind", "answers", "value", "right", "published"),
    [
        ("radio", ["-4", "-4", "3"], "4", 0, 1),
        ("radio", ["cat", "dog"], "dog", 1, 0),
        ("radio", ["7.0", "7", "8"], "07", 1, 1),
        ("radio", ["", "", "cat"], "", None, 1),
        ("select", ["10"], "1", 0, 0),
        ("select", ["2.0", "", ""], "2", None, 1),
        ("checkbox", ["x|y|z", "w"], ["z", "x"], 2 / 3, 0),
        ("checkbox", ["", "x"], [], 1, 1),
        ("range", ["2", "6"], "8", 0.5, 0.5),
        ("range", ["-5"], "5", 0, -1),
        ("range", ["5", ""], "5", 1, None),
        ("range", ["5"], "9" * 400, 0, 0),
        ("text", ["{}", "birds were singing loudly"], "A bird sings", 4 / 7, 4 / 7),
        ("text", ["καλή σας μέρα"], "καλή μέρα", 0.8, 0),
        ("textarea", ["{}", ""], "words", None, None),
        ("number", ["12.0"], "12", 1, None),
    ],
)
def test_a_field_scores_by_its_type(kind, answers, value, right, published):
    assert score(kind, answers, value) == pytest.approx(right)
    assert published_score(kind, answers, value) == pytest.approx(published)


words = st.lists(st.sampled_from("abcd"), min_size=1, max_size=30)


@given(words, words)
def test_rouge_agrees_with_the_plain_table(first, second):
    row = [0] * (len(second) + 1)
    for word in first:
        above, row = row, [0]
        for place, other in enumerate(second):
            row.append(above[place] + 1 if word == other else max(above[place + 1], row[-1]))
    assert rouge_l(first, second) == pytest.approx(2 * row[-1] / (len(first) + len(second)))


def test_every_case_scored_by_the_benchmarks_own_code(shared):
    cases = list(map(json.loads, (shared / "turking/oracle/field_scores.jsonl").read_text().splitlines()))
    assert len(cases) == 601
    for case in cases:
        given = case["type"], case["gold"], case["prediction"]
        assert (score(*given), published_score(*given)) == pytest.approx((case["right"], case["score"]), abs=1e-6), case
