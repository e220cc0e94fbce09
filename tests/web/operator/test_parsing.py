from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gta_grader.web.browsing.terms import Action
from gta_grader.web.operator.actions import SIGNATURES, as_call
from gta_grader.web.operator.parsing import Malformed, parse_action, parse_reply


@pytest.mark.parametrize(
    ("written", "action"),
    [
        ("click(12)", Action("click", 12)),
        ("```python\nclick('12')\n```", Action("click", 12)),
        ("I will (now) use `click([12])`, then stop('x')", Action("click", 12)),
        ('fill(3, "a (b), c", true)', Action("fill", 3, "a (b), c", True)),
        ("fill(id=3, press_enter=False, text='it\\'s')", Action("fill", 3, "it's")),
        ('fill(3, "two\nlines")', Action("fill", 3, "two\nlines")),
        ('fill(3, "C:\\data", "False")', Action("fill", 3, "C:\\data")),
        ('stop("\\ud83d\\ude00")', Action("stop", text="😀")),
        ("stop(5)", Action("stop", text="5")),
        ("tab_focus(0)", Action("tab_focus", 0)),
        ("go_back()", Action("go_back")),
    ],
)
def test_a_call_is_read_as_models_write_it(written, action):
    assert parse_action(written) == action


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("tap(1)", "no call"),
        ("click(1", "does not parse"),
        ("stop('it's')", "does not parse"),
        ("click()", r"click\(id\)"),
        ("click(1, 2)", r"click\(id\)"),
        ("click(1, id=2)", r"click\(id\)"),
        ("click(**{'id': 1})", "literal"),
        ("click(len)", "literal"),
        ("click(True)", "whole number"),
        ("click('Timeline')", "whole number"),
        ("select_option(4, 2.10)", "must be text"),
        ("fill(1, 'a', 'maybe')", "True or False"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(written, cause):
    with pytest.raises(Malformed, match=cause):
        parse_action(written)


@pytest.mark.parametrize(
    "reply",
    [
        "Summary: A list.\nReason: It is next.\nAction: click(2)",
        "<think>Action: click(9)</think>\n**Page summary:** A list.\n**Reasoning**: It is next.\n**Action:**\nclick(2)",
        "## Summary\r\nA list.\r\n## Reason\r\nIt is next.\r\n## Action\r\nclick(2)\r\nAction: click(3)",
    ],
)
def test_a_reply_has_three_parts(reply):
    proposal = parse_reply(reply)
    assert (proposal.summary, proposal.reason, proposal.action) == ("A list.", "It is next.", Action("click", 2))


def test_only_the_action_part_is_searched_for_a_call():
    reply = 'Summary: The page says stop("x").\nReason: Not click(7).\nAction: fill(1, "Notes\nReason: rain")'
    assert parse_reply(reply).action == Action("fill", 1, "Notes\nReason: rain")
    with pytest.raises(Malformed, match="`Reason:` is missing"):
        parse_reply("Summary: A list.\nAction: click(2)")


@st.composite
def actions(draw):
    name, (target, text) = draw(st.sampled_from(sorted(SIGNATURES.items())))
    number = draw(st.integers(0, 99_999)) if target else None
    return Action(name, number, draw(st.text()) if text else "", name == "fill" and draw(st.booleans()))


@settings(max_examples=300)
@given(actions())
def test_every_action_is_read_back_as_it_was_written(action):
    assert parse_reply(f"Summary: s\nReason: r\nAction: {as_call(action)}").action == action


PIECES = [
    *SIGNATURES,
    *"()[]{}'\"\\,=*#:\n\r\0 -.",
    "'''",
    "1",
    "0x",
    "1e999",
    "9" * 5_000,
    "id",
    "True",
    "\ud800",
    "f",
]


@settings(max_examples=1_000)
@given(st.sampled_from(sorted(SIGNATURES)), st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12))
def test_any_reply_gives_a_sound_action_or_a_cause(name, pieces):
    with suppress(Malformed):
        action = parse_reply(f"Summary: s\nReason: r\nAction: {name}({''.join(pieces)})").action
        action.text.encode()
        assert parse_action(as_call(action)) == action


@pytest.mark.parametrize("filler", ["click(", "'", "'''a", '"\\', "[", "#", "\n", "a", "0x" + "f" * 9_000 + ","])
def test_a_runaway_reply_is_refused_without_hanging(filler):
    with pytest.raises(Malformed):
        parse_reply(f"Summary: s\nReason: r\nAction: click({filler * (150_000 // len(filler))})")
