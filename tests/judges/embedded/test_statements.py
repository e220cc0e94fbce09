from hypothesis import given
from hypothesis import strategies as st

from gta_grader.evidence.exhibit import TextExhibit
from gta_grader.judges.embedded.statements import LONGEST, statements


def readings(text):
    return [statement.reading(set()) for statement in statements(TextExhibit("final.txt", text))]


def test_prose_lists_and_tables_become_sentences():
    text = (
        "## Staff\nDr. Lee earns $1.5k a week, as agreed on the\nfirst day. She is **new**.\n"
        "- Hire two\n- Train one\n\n"
        "| Name | Team | Pay |\n|---|---|---|\n| Ben | | 48 |\n\nTotals\nOwner\tAda\nCost\t12"
    )
    assert readings(text) == [
        "Staff:",
        "Dr. Lee earns $1.5k a week, as agreed on the first day.",
        "She is new.",
        "Hire two.",
        "Train one.",
        "Name, Team, Pay.",
        "Name: Ben, Pay: 48.",
        "Totals:",
        "Owner: Ada.",
        "Cost: 12.",
    ]


def test_text_with_no_breaks_comes_in_pieces():
    pieces = [statement.text for statement in statements(TextExhibit("final.txt", "x" * 5000 + " word" * 1000))]
    assert max(map(len, pieces)) <= LONGEST + 1
    assert "".join(pieces).replace(" ", "") == "x" * 5000 + "word" * 1000


@given(st.text(alphabet="aB1 .?:|\t\n-#*", max_size=200))
def test_each_statement_stands_where_it_says(text):
    for statement in statements(TextExhibit("final.txt", text)):
        assert statement.passage.text.startswith(statement.text, statement.offset)
        assert statement.reading(set())
