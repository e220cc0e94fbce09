import pytest

from gta_grader.judges.embedded.figures import figures, respell


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        ("412,900", "412900.00", True),
        ("412,900", "412.900,00", True),
        ("412,900", "0.4129 million", True),
        ("412,900", "1,412,900", False),
        ("412,900", "412,900.5", False),
        ("5", "five", True),
        ("5", "twenty-five", False),
        ("125,000", "one hundred and twenty-five thousand", True),
        ("1,000,000", "a million", True),
        ("3", "the third", True),
        ("12%", "0.12", True),
        ("12%", "12 per cent", True),
        ("12%", "$12", False),
        ("3 pm", "15:00", True),
        ("5 m", "5 metres", True),
        ("$5m", "$5", False),
        ("7", "7" * 5000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_equal_amounts(ours, theirs, same):
    assert any(map(figures(ours)[0].equals, figures(theirs))) is same


def test_only_the_same_amount_is_respelled():
    wanted = figures("$412,900 and 5")
    assert (
        respell("$412.9k, not $412.8k, in five days, -5 or 5%", wanted) == "$412,900, not $412.8k, in 5 days, -5 or 5%"
    )
