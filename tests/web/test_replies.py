import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.web.actions import Fill
from gta_grader.web.form_agent import as_reply
from gta_grader.web.replies import Unreadable, parse_reply


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("```python\nself.actions.modify_text('q', 'yes')\n```\nHope it helps (really).", "yes"),
        ("<think>modify_text('q', 'no')</think>modify_text('q', 'yes')", "yes"),
        ("modify_text(input_value=-2, input_name='q')", "-2"),
        ("modify_text('q', ['a', 3])", "a|3"),
        ("modify_text('q', 'a :) b') # so", "a :) b"),
        ("modify_text('q', 'it's Ann's')", "it's Ann's"),
        ("modify_text('q', 'it's late')\nThat's all.", "it's late"),
        ('modify_text("q", "one\ntwo")', "one\ntwo"),
        ("""modify_text("q", "say modify_radio('r', '1')")""", "say modify_radio('r', '1')"),
    ],
)
def test_a_call_is_found_as_models_write_it(reply, value):
    assert list(parse_reply(reply)) == [Fill("modify_text", "q", value)]


@pytest.mark.parametrize(
    "arguments", ["'q', open(r'FILE', 'w').name", "'q'", "'q', f'{1}'", "'q', 'a', 'b', 3", "'q', x"]
)
def test_anything_but_two_literals_is_refused_and_never_run(tmp_path, arguments):
    reply = f"modify_text({arguments})\nmodify_radio('r', '1')".replace("FILE", str(tmp_path / "made"))
    first, second = parse_reply(reply)
    assert (type(first), second) == (Unreadable, Fill("modify_radio", "r", "1"))
    assert not (tmp_path / "made").exists()


@given(st.text(), st.text())
def test_an_example_reads_back_as_it_was_written(name, value):
    fills = [Fill("modify_text", name, value)] * 2
    assert list(parse_reply(as_reply(fills)["content"])) == fills
