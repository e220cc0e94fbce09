"""A damaged reply is unusable, or else gives only what the model wrote."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from gta_grader.authoring.planning.assembly import Assembly
from gta_grader.authoring.planning.draft import TOP, Draft, Edit
from gta_grader.authoring.planning.grounding import OFFERED_CHECKS, Given, Grounds
from gta_grader.judges.reply import parse_reply
from gta_grader.runtime.chat_errors import BadReply
from gta_grader.web import replies
from tests.fuzzing.test_rubrics import CHECKS
from tests.support.chat_server import verdict
from tests.support.mutation import mutated, mutated_text

VERDICTS = {
    "verdicts": [verdict("a", 7, ["Total 3"], "A draft would get score: 2."), verdict("b", 4)],
    "lookups": [{"file": "a.md", "search": "total", "location": ""}],
    "concerns": ["None."],
}
PIECES = ("<think>", "</think>", "```json\n", ', "score": 9', ', "id": "b"', '"verdicts": [], ', "\\ud800", "&#55296;")
ACTIONS = "Sure.\n```python\nmodify_text('name', \"Ada's\")\nmodify_checkbox(name='q', value=['a', 2, -3])\n```"
GOAL = "Write a report with a chart of at most 2 pages, by 1 March 2024. Total revenue was 412,900."


def scores_of(text):
    try:
        reply = parse_reply(text, ["a", "b"])
    except BadReply:
        return {}
    json.dumps([reply.answers, reply.faults, reply.lookups, reply.concerns], ensure_ascii=False).encode()
    assert sorted([*reply.answers, *reply.faults]) == ["a", "b"]
    return {name: answer.score for name, answer in reply.answers.items() if answer.score is not None}


@given(st.randoms(use_true_random=True))
def test_a_score_is_the_one_that_stands_beside_its_id(random):
    data = mutated(VERDICTS, random)
    for name, score in scores_of(json.dumps(data)).items():
        while "verdicts" not in data or not isinstance(data, dict):  # Brackets around the object are prose.
            data = next(one for one in data if "verdicts" in str(one))
        written = [
            one["score"] for one in data["verdicts"] if isinstance(one, dict) and name == str(one.get("id")).strip()
        ]
        assert not isinstance(written[0], bool)
        assert 0 <= score == float(written[0]) <= 10


@given(st.randoms(use_true_random=True))
def test_no_slip_in_a_judges_reply_gives_a_score_that_it_does_not_hold(random):
    text = mutated_text(json.dumps(VERDICTS, indent=1), random, PIECES)
    for score in scores_of(text).values():
        assert 0 <= score <= 10
        assert f"{score:g}".removeprefix("-") in text


@given(st.randoms(use_true_random=True))
def test_any_slip_in_a_form_agents_reply(random):
    pieces = ("modify_radio(", "'''", "\\ud800", "\\N{", "**", " for x in y", "f'", "0x" + "f" * 5_000, "#", "</think>")
    text = mutated_text(ACTIONS, random, pieces)
    found = list(replies.parse_reply(text))
    assert len(found) <= text.count("modify_")
    json.dumps(
        [repr(one) if hasattr(one, "text") else (one.name, one.value) for one in found], ensure_ascii=False
    ).encode()


@given(st.randoms(use_true_random=True))
def test_any_plan_is_a_tree_or_unusable(random):
    check = random.choice([leaf["check"] for leaf in CHECKS if leaf["check"]["type"] in OFFERED_CHECKS])
    leaf = {"id": "a", "parent": "g", "basis": "a chart", "requirement": "It has 2 pages.", "weight": 2}
    items = [{"id": "g", "requirement": "It is sound."}, {**leaf, "id": "b", "fact": "It was 412,900.", "source": GOAL}]
    reply = {"checkpoints": [*items, {**leaf, "check": json.dumps(mutated(check, random))}], "remove": ["c"]}
    with suppress(BadReply):
        edit = Edit.of(json.dumps(random.choice([reply, mutated(reply, random)])))
        draft = Draft((TOP,), 4, 40).edited(edit, may_move=True).edited(edit, may_move=False)
        assembly = Assembly(draft, Given([GOAL]), Grounds(Given([GOAL]), Given([])))
        assert assembly.parts[TOP] or assembly.refusals
